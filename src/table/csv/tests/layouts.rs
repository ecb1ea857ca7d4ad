use super::*;

const HEADER: &str = "shop,staff,y\n";
const BODY: &str = "east,2,10\nwest,3,25\nnorth,4,30\nsouth,1,15\n";

/// Checks that an untidy file has the names and rows of `HEADER` and `BODY`, with and without a
/// known name, that a warning begins as `finding` does, and that a strict reading refuses.
#[track_caller]
fn assert_mended(text: &str, finding: &str) {
    let (clean, options) = (read(format!("{HEADER}{BODY}")).unwrap(), CsvOptions::default());
    for expected in [Expected::default(), expecting(&["Y"])] {
        let table = read_with(text, &options, &expected).unwrap();
        assert_eq!((&table.names, &table.rows), (&clean.names, &clean.rows), "{text}");
        assert!(table.warnings.iter().any(|it| it.starts_with(finding)), "{text}{table:?}");
    }
    let strict = Expected { is_strict: true, ..Expected::default() };
    assert!(read_with(text, &options, &strict).unwrap_err().line.is_some());
}

#[test]
fn titles_are_skipped() {
    let comments = "# made by hand, in May, at home\n".repeat(120);
    let titles = [
        "Sales by shop\n",
        "Sales, by \"shop\nExported:,today,\n\n",
        "Sales and y,,\n,,\n",
        "\"Data Source\",\"Survey\",\n\n\"Last Updated\",\"2024-01-05\",\n\n",
        "latitude,longitude,height\n52.5,13.4,38\n\n",
        "a,b,c,d,e\n1,2,3,4,5\n\n",
        &comments,
    ];
    for title in titles {
        assert_mended(&format!("{title}{HEADER}{BODY}"), "Line 1 is a title");
    }
}

#[test]
fn second_headers_are_skipped() {
    let rows = [
        ",people,EUR\n",
        "-,[n],[%]\n",
        "Which shop?,How many work there?,What did it earn?\n",
        "Name,Staff,Sales\n{\"ImportId\":\"a\"},{\"ImportId\":\"b\"},{\"ImportId\":\"c\"}\n",
        "----,-----,---\n",
    ];
    for row in rows {
        assert_mended(&format!("{HEADER}{row}{BODY}"), "Line 2 holds units");
    }
    let answers = "bus,no\nbike,yes\nbus,yes\nbike,no\n";
    let table = read(format!("Q1,Q2\nHow do you travel?,Would you move?\n{answers}")).unwrap();
    assert_eq!((table.rows.len(), &table.names[1][..]), (4, "Q2"));
}

#[test]
fn totals_and_notes_are_skipped() {
    let totals = [
        "Total,10,80\n",
        "\nTOTAL:,,80",
        "Total (4 shops),10,80\nAverage,2.5,20\n",
        "Итого,,\n",
        "합계,10,80\n",
        ",10,80\n",
        ",10,20\n",
        "Total,10,80\n\nSource: our books\n",
    ];
    for total in totals {
        let line = 6 + usize::from(total.starts_with('\n'));
        assert_mended(&format!("{HEADER}{BODY}{total}"), &format!("Line {line} is a total"));
    }
    let notes = [
        "\nCounted in May\n",
        "\nSource: Census, 2020\n",
        "\n* provisional,,\n",
        ",,\nSpecial values,,\n:,not available,\n",
        "\n(4 rows)\n",
        "\n```\n",
    ];
    for note in notes {
        assert_mended(&format!("{HEADER}{BODY}{note}"), "Line 7 is a note");
    }
    assert_mended(
        &format!("{HEADER}{BODY}Figures are rounded to the nearest five,,\n"),
        "Line 6 is a note",
    );
}

#[test]
fn a_total_is_found_below_many_rows() {
    let rows: String = (0..20_000).map(|row| format!("shop {row};{};1,5\n", row % 5)).collect();
    for (last, count) in
        [("Total;40000;30.000,0", 0), (";40000;30000", 0), ("Total;4;1,5", 1), (";4;9", 1)]
    {
        let table = read(format!("shop;staff;y\n{rows}{last}\n")).unwrap();
        assert_eq!(table.rows.len(), 20_000 + count, "{last}");
    }
}

#[test]
fn true_rows_stay() {
    let last = [
        "Total,5,40",
        "Total Recall,10,7",
        ",5,40",
        "centre,,",
        "centre,10,80",
        "#12,1,1",
        "\ncentre,1,1",
    ];
    for row in last {
        assert_eq!(read(format!("{HEADER}{BODY}{row}\n")).unwrap().rows.len(), 5, "{row}");
    }
    for row in
        ["centre,unknown,unknown", "centre,#DIV/0!,<5", "centre,few,7", "centre,,", "centre,NA,NA"]
    {
        assert_eq!(read(format!("{HEADER}{row}\n{BODY}")).unwrap().rows.len(), 5, "{row}");
    }
    let essay = "one very long answer that goes on and on,,a";
    assert_eq!(read(format!("text,n,y\nhi,1,a\nso,2,b\n{essay}\n")).unwrap().rows.len(), 3);
    let by_sex = read("sex,n\nmale,1\nfemale,2\nTotal,3\nmale,2\nfemale,2\nTotal,4\n").unwrap();
    assert_eq!(by_sex.rows.len(), 6);
}

#[test]
fn repeated_headers_and_comments_are_skipped() {
    let (above, below) = BODY.split_at(20);
    assert_mended(&format!("{HEADER}{above}\u{feff}{HEADER}{below}"), "Line 4 repeats");
    assert_mended(&format!("{HEADER}{above}# moved, in May\n{below}"), "Line 4 is a comment");
    let shuffled = read(format!("{HEADER}{above}shop,y,staff\n{below}"));
    assert_eq!(shuffled.unwrap_err().line, Some(4));
}

#[test]
fn spaces_delimit_a_table_but_not_a_column_of_words() {
    let plain = format!("{HEADER}{BODY}");
    assert_mended(&plain.replace(',', " "), "Line 1 has only spaces");
    assert_mended(
        &format!("# {}", plain.replace(',', "   ").replace('\n', " \n  ")),
        "Line 1 has only spaces",
    );
    let quoted = read("\"floor area\" \"a, b\"\n54 2\n71 3\n").unwrap();
    assert_eq!(quoted.names, ["floor area", "a, b"]);
    for text in ["full name\nAnn Lee\nBo Ray\n", "start time\n2024-01-01 10:00\n2024-01-02 11:00\n"]
    {
        assert_eq!(read(text).unwrap().names.len(), 1);
    }
}

#[test]
fn short_rows_are_filled_and_long_ones_refused() {
    for delimiter in [",", ";"] {
        let table =
            read("y,size,note,more\n1,2,late\n2,3\n3,4\n4,5\n5,6,a,b\n".replace(',', delimiter))
                .unwrap();
        assert_eq!(table.rows, ["1|2|late|", "2|3||", "3|4||", "4|5||", "5|6|a|b"]);
        assert!(table.warnings[0].starts_with("Line 2 has fewer cells"));
    }
    let cut = read(format!("{HEADER}{BODY}centre,1")).unwrap();
    assert!(cut.warnings[1].starts_with("Line 6 ends in the middle"));
    assert_eq!(read(format!("{HEADER}{BODY}Lee, Ann,1,2\n")).unwrap_err().line, Some(6));
    assert_eq!(read("size,y\n1,5,10\n7,25,20\n").unwrap_err().line, Some(2));
}

#[test]
fn an_index_is_hinted() {
    let files = [
        ",size,y\n0,4,1\n1,6,2\n",
        "\"size\",\"y\"\n\"a\",4,1\n\"b\",6,2\n",
        "\"size\" \"y\"\n\"1\" 4 1\n\"2\" 6 2\n",
        "size\ty\ngene7\t4\t1\ngene2\t6\t2\n",
    ];
    for text in files {
        let table = read(text).unwrap();
        assert_eq!(table.names, ["column_1", "size", "y"], "{text}");
        assert!(table.has_index && table.rows[1].ends_with("|6|2"));
    }
    assert!(!read("size,y\n4,1,\n6,2,\n").unwrap().has_index);
}

#[test]
fn two_levels_give_one_name() {
    let cases: [(&str, &[&str]); 4] = [
        (",price,price,y\n,min,max,mean\nshop,,,\n", &["shop", "price_min", "price_max", "y"]),
        ("shop,price,,y\n,min,max,\n", &["shop", "min", "max", "y"]),
        (",a,a,b\nshop,min,max,min\n", &["shop", "a_min", "a_max", "b"]),
        ("Price,low,high,y\nTicker,AB,AB,AB\nshop,,,\n", &["shop", "low", "high", "y"]),
    ];
    for (header, names) in cases {
        let text = format!("{header}east,1,2,3\nwest,4,6,8\n");
        for known in [&[][..], names] {
            let table = read_with(&text, &CsvOptions::default(), &expecting(known)).unwrap();
            assert_eq!(table.names, names);
            assert_eq!(table.rows.len(), 2);
        }
    }
}

#[test]
fn a_header_is_told_from_data() {
    let words = "red,round\ngreen,long\nred,long\ngreen,round\nred,flat\ngreen,long\n";
    let headless = [words, "1,2\n3,4\n", "a,2019,2020\nb,2001,2005\nc,1999,2003\n"];
    for text in headless {
        let table = read(text).unwrap();
        assert_eq!((&table.names[0][..], table.rows.len()), ("f0", text.lines().count()));
    }
    let headed = [
        &format!("colour,shape\n{words}"),
        "land,2023,2024\nPeru,5,6\n",
        "land,1/22/20,1/23/20\nPeru,5,6\n",
        "0,1,2\n0.5,1.5,2\n",
        "# year mean\n1959 0.5\n1960 0.7\n",
        "#,name,y\n1,a,2\n2,b,3\n",
    ];
    for text in headed {
        assert_eq!(read(text).unwrap().rows.len(), text.lines().count() - 1, "{text}");
    }
    let one_row = read_with("red,flat\n", &CsvOptions::default(), &expecting(&["f0", "f1"]));
    assert_eq!(one_row.unwrap().rows, ["red|flat"]);
}

#[test]
fn scoring_keeps_every_row_in_its_place() {
    let scoring = Expected { keeps_empty_rows: true, ..expecting(&["size"]) };
    let rows = |text: &str| read_with(text, &CsvOptions::default(), &scoring).unwrap().rows;
    assert_eq!(rows("size,b\n,\n1, x \n\n2,3,4\n,\n\n"), ["|", "1| x ", "2|3", "|"]);
    assert_eq!(rows("size\n\n1\n\n3\n\"\"\n\n \n"), ["", "1", "", "3", ""]);
    assert_eq!(rows("size\n1,5\n2,25\n"), ["1,5", "2,25"]);
    assert_eq!(rows("size\n1\n\x1a"), ["1"]);
}
