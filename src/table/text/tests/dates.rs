use super::*;

/// 31 January 2024.
const DAY: f64 = 1_706_659_200_000.0;
const MINUTE: f64 = 60_000.0;
const HOUR: f64 = 60.0 * MINUTE;

fn iso(text: &str) -> Option<f64> {
    Some(read_date(text).by(None).expect("an ISO date"))
}

#[test]
fn reads_dates_in_utc() {
    let cases = [
        ("2024-01-31", DAY),
        ("2024-01-31T09:30:00.250Z", DAY + 9.5 * HOUR + 250.0),
        ("2024-01-31 09:30+05:30", DAY + 4.0 * HOUR),
        ("2024-01-31 09:00:00-0100", DAY + 10.0 * HOUR),
        ("1969-12-31", -24.0 * HOUR),
        ("2000-02-29", 951_782_400_000.0),
        ("0001-01-01", -62_135_596_800_000.0),
    ];
    for (text, value) in cases {
        assert_eq!(read_date(text).by(None), Some(value), "{text}");
    }
}

#[test]
fn reads_dates_as_people_write_them() {
    #[rustfmt::skip]
    let cases: &[(&str, &[&str])] = &[
        ("2024-01-31", &[
            "2024/1/31", "31.01.2024", "31. 1. 2024.", "01.31.2024", "1/31/24", "31-01-24",
            "1-31-24", "31-Jan-24", "Jan 31 2024", "Jan. 31, 2024", "31 Jan '24", "31Jan2024",
            "Wednesday, January 31st, 2024", "31st of January 2024", "2024-Jan-31", "2024-W05-3",
            "2024W053", "2024年1月31日", "２０２４年１月３１日", "2024년 1월 31일", "2024. 1. 31.",
            "Mittwoch, 31. Januar 2024", "31 de enero de 2024", "31-gen-24", "31 stycznia 2024 r.",
            "31 января 2024 г.", "2024-01-30 24:00",
        ]),
        ("2024-03-05", &["5. März 2024", "5. Ma\u{308}rz 2024", "mar. 5 mars 2024", "05.03.24"]),
        ("2024-05-01", &["1er mai 2024", "1 мая 2024", "Май 2024", "May-24"]),
        ("2024-12-01", &["1 DÉC. 2024", "déc.-24", "Dez 2024", "1-Dec-2024"]),
        ("2015-04-01", &[
            "2015-04", "2015/04", "2015-4", "04/2015", "4-2015", "Apr-15", "Apr '15", "April 2015",
            "APR2015", "2015 Apr", "2015M04", "2015年4月", "abril de 2015", "2015Q2", "Q2 2015",
            "2015-Q2", "2015 Q2", "Q2/2015", "2Q2015", "Q2'15",
        ]),
        ("2014-12-29", &["2015-W01", "2015W01"]),
        ("2024-01-31 00:30", &["1/31/2024 12:30 AM", "31 janv. 2024 à 0h30"]),
        ("2024-01-31 13:00", &[
            "1/31/2024, 1:00:00 pm", "Jan 31, 2024 at 1 p.m.", "2024-01-31T13", "20240131T130000",
            "20240131T1300Z", "20240131T140000+0100", "20240131 13:00:00", "31JAN2024:13:00:00",
            "Wed, 31 Jan 2024 13:00:00 GMT", "Wed Jan 31 13:00:00 UTC 2024", "Jan 31 13:00:00 2024",
            "Wed Jan 31 13:00:00 +0000 2024", "2024-01-31 08:00 EST", "2024-01-31 14:00 CET",
            "31/Jan/2024:06:00:00 -0700", "2024-01-31 21:00:00 +0800 CST", "31-JAN-24 01.00.00.000 PM",
            "Wed Jan 31 2024 14:00:00 GMT+0100 (Central European Standard Time)",
            "2024-01-31T14:00+01:00[Europe/Oslo]", "2024. 1. 31. 오후 1:00:00", "2024年1月31日 13:00",
        ]),
    ];
    for (expected, texts) in cases {
        for text in *texts {
            assert_eq!(read_date(text).by(None), iso(expected), "{text}");
        }
    }
}

#[test]
fn refuses_what_only_resembles_a_date() {
    #[rustfmt::skip]
    let texts = [
        "1900-02-29", "2024-13-01", "1.2.10", "1.2.3", "1 2 2024", "2024-01-31 25:00", "2024-01-31x",
        "2024-01-31 9", "2024-01-31 09:00 CST", "May", "June", "May 20", "Mar-5", "20-Jan", "SEPT10",
        "2-10", "10-20", "1/2", "2015.01", "2015", "20240315", "2015-17", "2011-2012", "4711-03",
        "555-1234", "555-12-3456", "030-123-4567", "192.168.1.1", "Q1", "Q5 2015", "2015Q0", "1q21",
        "2015M13", "2015-W54", "Room 2015", "jui 2015", "2015-01-", "Room 2024-01-31",
    ];
    for text in texts {
        assert!(!read_date(text).exist(), "{text}");
    }
}

#[test]
fn only_dots_tell_the_order_of_day_and_month() {
    let (january, february) = (iso("2024-01-02"), iso("2024-02-01"));
    assert_eq!(both(read_date("01/02/2024")), (january, february));
    assert_eq!(both(read_date("01-02-24")), (january, february));
    assert_eq!(both(read_date("01.02.2024")), (None, february));
    assert_eq!(both(read_date("02.02.2024")), (iso("2024-02-02"), iso("2024-02-02")));
    assert_eq!(both(read_known_date("01.02.2024")), (january, february));
}

#[test]
fn a_column_shows_whether_a_short_year_comes_first() {
    assert!(is_year_first(["23-11-28", "23-12-25", "24-01-03", "NA", "24-02-17", "24-03-09"]));
    assert!(is_year_first(["99/01/15", "01/02/03"]));
    assert!(!is_year_first(["28-11-23", "25-12-23", "03-01-24", "17-02-24", "09-03-24"]));
    assert!(!is_year_first(["01.01.19", "01.01.20", "01.01.21", "01.01.22", "01.01.23"]));
    assert!(!is_year_first(["99-01-15", "15-01-99"]));
    assert!(!is_year_first(["2024-01-31", "01/02/2024"]));
    assert_eq!(read_year_first_date("23-11-28 09:30"), iso("2023-11-28 09:30"));
}

#[test]
fn school_years_keep_their_order() {
    let years = (1995..2030).map(|year| iso(&format!("{year}-{:02}", (year + 1) % 100)));
    assert!(years.is_sorted_by(|earlier, later| earlier < later));
}

#[test]
fn reads_times_and_durations() {
    #[rustfmt::skip]
    let cases: &[(f64, &[&str])] = &[
        (6.0 * HOUR, &["6:00", "06:00:00", "06:00:00Z", "6 am", "6AM", "6 a.m.", "6h", "６：００"]),
        (21.5 * HOUR, &["9:30 PM", "9.30pm", "21:30 PM", "21h30", "21:30 Uhr", "午後9:30"]),
        (0.0, &["12 am", "0:00", "PT0S"]),
        (12.0 * HOUR, &["12:00 pm"]),
        (75.5 * HOUR, &["75:30", "3 days 03:30:00", "3 days, 3:30:00", "P3DT3H30M", "3d 3h 30m"]),
        (27.25 * HOUR + 3500.0, &["27:15:03.5", "1 day, 3:15:03.500000"]),
        (83_450.0, &["1:23.45", "1:23,45", "1m 23s 450ms"]),
        (0.125, &["0 days 00:00:00.000125"]),
        (-30.0 * MINUTE, &["-0:30", "-1 days +23:30:00", "-1 day, 23:30:00", "-PT30M", "-30 min"]),
        (1.5 * HOUR, &["PT1H30M", "1h 30m", "1h30m", "90 min", "1,5 h", "1 hour, 30 minutes"]),
        (14.0 * 24.0 * HOUR, &["14 days", "2 weeks", "P2W"]),
    ];
    for &(expected, texts) in cases {
        for text in texts {
            assert_eq!(read_time(text), Some(expected), "{text}");
        }
    }
    assert_eq!(read_known_time("45m"), Some(45.0 * MINUTE));
}

#[test]
fn refuses_what_only_resembles_a_time() {
    #[rustfmt::skip]
    let texts = [
        "", "5", "9.30", "5m", "1990s", "3D", "16:9", "1:100", "1:75", "13 pm", "9:00-10:00",
        "1:02:03:04", "36 months", "P1M", "P1", "PT", "30m 2h", "1,500 ms", "2-3 days", "min", "am",
    ];
    for text in texts {
        assert_eq!(read_time(text), None, "{text}");
    }
}
