use std::io::Write;

use encoding_rs::*;
use flate2::Compression;
use flate2::write::GzEncoder;

use super::*;
use crate::error::Code;

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn file_of(words: &str) -> String {
    let rows = words.split(';').enumerate().map(|(row, word)| format!("{word};{row}\n"));
    format!("name;y\n{}", rows.collect::<String>())
}

const RUSSIAN: &str = "Москва;Нижний Новгород;Казань;Самара";

#[test]
fn an_encoding_is_detected() {
    let cases = [
        (EUC_KR, "서울특별시;부산광역시;대구 중구;제주도"),
        (SHIFT_JIS, "東京都;大阪府;さいたま市;北海道"),
        (GBK, "北京市;上海市;广州市;深圳市"),
        (BIG5, "台北市;高雄市;台中市;新竹縣"),
        (WINDOWS_1251, RUSSIAN),
        (WINDOWS_1253, "Αθήνα;Θεσσαλονίκη;Πάτρα"),
        (WINDOWS_1250, "Łódź;Gdańsk;Poznań;Białystok;Częstochowa"),
        (WINDOWS_1254, "İstanbul;Muğla;Eskişehir;Diyarbakır"),
        (WINDOWS_1252, "1,50 €;2,75 €"),
        (WINDOWS_1252, "£5;£12;£7"),
        (WINDOWS_1252, "Köln;Nîmes"),
        (WINDOWS_1252, "España;Perú"),
        (WINDOWS_1252, "São Paulo;Goiânia"),
        (WINDOWS_1252, "Tromsø;Ålesund;Bærum;Tønsberg;Førde;Gjøvik"),
        (WINDOWS_1252, "crème;Genève"),
        (WINDOWS_1252, "città;però"),
        (WINDOWS_1252, "5 °C;3 µg/m³;4 m²"),
        (WINDOWS_1252, "½;¼ cup;¾"),
        (WINDOWS_1252, "it’s;“so” – so"),
        (WINDOWS_1252, "Größe;Maß"),
    ];
    let misread = cases.into_iter().filter_map(|(encoding, words)| {
        let text = file_of(words);
        let table = read(encoding.encode(&text).0).unwrap();
        assert!(table.warnings[0].starts_with("The file is not UTF-8"));
        (table.rows != read(text).unwrap().rows).then_some((table.rows, table.layout))
    });
    assert_eq!(misread.collect::<Vec<_>>(), []);
}

#[test]
fn a_long_ascii_head_decides_nothing() {
    let text = file_of(&format!("{}{RUSSIAN}", "Oslo;".repeat(40_000)));
    let table = read(WINDOWS_1251.encode(&text).0).unwrap();
    assert_eq!(table.rows.last().unwrap(), "Самара|40003");
    assert_eq!(table.layout.unwrap().encoding, "windows-1251");
}

#[test]
fn unicode_is_read_with_or_without_a_mark() {
    let text = file_of("Köln;東京;😀");
    for marked in [text.clone(), format!("\u{feff}{text}")] {
        let little: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [marked.into_bytes(), gzip(&little), little, big] {
            let table = read(bytes).unwrap();
            assert_eq!(table.names, ["name", "y"]);
            assert_eq!(table.rows, ["Köln|0", "東京|1", "😀|2"]);
            assert!(table.warnings.is_empty());
        }
    }
}

#[test]
fn a_charset_holds_unless_the_bytes_say_otherwise() {
    let cases = [
        ("iso-8859-15", ISO_8859_15, "5 €"),
        ("koi8-r", KOI8_R, "да"),
        ("iso-8859-1", UTF_8, "Köln"),
        ("iso-8859-1", WINDOWS_1251, RUSSIAN),
        ("utf-8", WINDOWS_1252, "Köln"),
        ("utf-16", UTF_8, "Köln"),
        ("nonsense", UTF_8, "Köln"),
    ];
    for (charset, encoding, words) in cases {
        let (text, options) =
            (file_of(words), CsvOptions { charset: Some(charset.into()), ..Default::default() });
        let table = read_with(encoding.encode(&text).0, &options, &Expected::default()).unwrap();
        assert_eq!(table.rows, read(text).unwrap().rows, "{charset}");
    }
}

#[test]
fn a_named_encoding_is_used_or_refused() {
    let read_as = |label: &str| {
        let options = CsvOptions { encoding: Some(label.into()), ..Default::default() };
        read_with(b"a,y\n\xe9,1\n", &options, &Expected::default())
    };
    assert_eq!(read_as("cp1251").unwrap().rows, ["й|1"]);
    assert_eq!(read_as("klingon").unwrap_err().code, Code::InvalidOption);
}

#[test]
fn a_few_broken_characters_are_named_and_many_are_refused() {
    let file =
        |broken| [file_of(&"é;".repeat(400)).into_bytes(), b"caf\xc3;1\n".repeat(broken)].concat();
    let table = read(file(1)).unwrap();
    assert_eq!([&table.rows[0], &table.rows[401]], ["é|0", "caf\u{fffd}|1"]);
    assert!(table.warnings[0].starts_with("Line 403 has bytes"));
    assert!(read(file(150)).unwrap_err().message.contains("not valid utf-8"));
}

#[test]
fn gzip_may_have_several_members_but_no_damage() {
    let file = [gzip(b"x,y\n1,2\n3,"), gzip(b""), gzip(b"4\n")].concat();
    assert_eq!(read(&file).unwrap().rows, ["1|2", "3|4"]);
    for length in [2, 15, file.len() - 9, file.len() - 1] {
        assert!(read(&file[..length]).unwrap_err().message.contains("gzip"), "{length}");
    }
}

#[test]
fn gzip_is_unpacked_a_little_at_a_time() {
    let mut reader = reader(CsvOptions::default(), Expected::default());
    reader.push(gzip(&b"1000000,2000000\n".repeat(1 << 14)).repeat(200));
    let bytes: usize = reader.chunks().unwrap().iter().map(|chunk| chunk.text.len()).sum();
    assert!(bytes > 0 && bytes + reader.text.len() < 8 << 20);
}

#[test]
fn other_files_are_told_what_they_are() {
    let noise: Vec<u8> =
        (0..3_000u32).map(|it| (it.wrapping_mul(2_654_435_761) >> 13) as u8).collect();
    let cases: [(&[u8], &str); 10] = [
        (b"\x89PNG\r\n\x1a\n", "not a table"),
        (&noise, "not a table"),
        (&[0; 500], "not a table"),
        (b"\n<!DOCTYPE html>\n<p>Not found</p>", "web page"),
        (b"PK\x03\x04", "WorkbookReader"),
        (b"\xd0\xcf\x11\xe0", "WorkbookReader"),
        (b"PAR1\x15\x04", "ParquetReader"),
        (b"[\n  {\"a\": 1, \"b\": 2}\n]", "JsonReader"),
        (b"{\"a\": 1}\n{\"a\": 2}\n", "JsonReader"),
        (&gzip(b"{\"data\": [1,\n"), "JsonReader"),
    ];
    for (bytes, advice) in cases {
        assert!(read(bytes).unwrap_err().message.contains(advice), "{advice}");
    }
    for header in ["[id],[size]", "PAR1,PAR2", "{a},{b}"] {
        assert_eq!(read(format!("{header}\n1,2\n")).unwrap().rows, ["1|2"]);
    }
}
