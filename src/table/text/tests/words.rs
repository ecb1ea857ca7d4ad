use std::collections::HashSet;

use super::*;

/// The texts of a group share a key, and no two groups do.
fn assert_groups(key: impl Fn(&str) -> String, groups: &[&[&str]]) {
    let mut seen = HashSet::new();
    for group in groups {
        assert!(seen.insert(key(group[0])), "{} has another group's key", group[0]);
        for text in *group {
            assert_eq!(key(text), key(group[0]), "{text}");
        }
    }
}

fn assert_sorts(test: fn(&str) -> bool, accepted: &[&str], refused: &[&str]) {
    accepted.iter().for_each(|text| assert!(test(text), "{text} is refused"));
    refused.iter().for_each(|text| assert!(!test(text), "{text} is accepted"));
}

#[test]
#[rustfmt::skip]
fn knows_the_words_for_no_value() {
    assert_sorts(
        is_missing_word,
        &["NA", "#N/A", "NaN", "NULL", "\\N", "—", "..", "...", "n.d.", "k.A.", "–", "Not available"],
        &["0", "no", "N", "name", "....x"],
    );
}

#[test]
#[rustfmt::skip]
fn knows_spreadsheet_errors_by_their_shape() {
    assert_sorts(
        is_spreadsheet_error,
        &["#DIV/0!", "#NV", "#WERT!", "#VALEUR!", "#¡VALOR!", "#¿NOMBRE?", "#ДЕЛ/0!", "#NAME?",
            "#Н/Д", "#N/B", "#DEEL/0!", "#값!", "Err:502", "#####"],
        &["#", "#1", "#1!", "#FF0000", "#FFF", "#YOLO", "#winning!", "#!", "Err:", "Room:502"],
    );
}

#[test]
#[rustfmt::skip]
fn words_are_one_category_and_codes_stay_apart() {
    assert_groups(|text| category_key(text).into(), &[
        &["Bergen", "BERGEN", "bergen", " Bergen\u{200b}", "Ｂｅｒｇｅｎ"],
        &["Yes", "YES", "yes"], &["No", "no", "NO"], &["ok", "OK", "Ok"], &["NY", "ny"],
        &["Sí", "sí", "SÍ"], &["New  York", "new york", "NEW\u{a0}YORK"],
        &["McDonald", "MCDONALD", "Mcdonald"], &["iPhone 6s", "IPHONE 6S"], &["Type A", "type a"],
        &["Straße", "STRASSE", "STRAßE", "straße"], &["İzmir", "izmir", "IZMIR"], &["ΟΔΟΣ", "οδος"],
        &["Café", "CAFE\u{301}"], &["Cafe"], &["Москва", "МОСКВА"], &["Covid19", "COVID19"],
        &["a"], &["A"], &["M"], &["m"], &["mW"], &["MW"], &["Mb"], &["MB"], &["5 mW"], &["5 MW"],
        &["AA"], &["Aa"], &["aa"], &["aB3x"], &["Ab3X"], &["ab3x"], &["AB3X"], &["a1"], &["A1"],
        &["dQwXcQzK"], &["DqWxCqZk"], &["1 2"], &["12"],
    ]);
    for text in ["new york", "aB3x", "東京", ""] {
        assert!(matches!(category_key(text), Cow::Borrowed(_)), "{text}");
    }
}

#[test]
#[rustfmt::skip]
fn a_loose_key_is_what_a_text_may_mean() {
    assert_groups(loose_key, &[
        &["Yes", "TRUE", "y", "T"], &["NO", "false", "N", "f"], &["mW", "MW"],
        &["1", "01", "1.0", "+1", "１"], &["10", "10.00"], &["-1"], &["0", "-0.0", "000"],
        &["0.05", ".050", "5e-2"], &["100000", "1E+05"], &["1e5"], &[""], &["."],
        &["9007199254740992"], &["9007199254740993"],
    ]);
}

#[test]
#[rustfmt::skip]
fn column_names_agree_across_styles() {
    assert_groups(name_key, &[
        &["Monthly Charges", "monthly_charges", "MonthlyCharges", "Monthly.Charges"],
        &["Weight (kg)", "weight_kg", "Weight..kg."], &["x1", "x_1"], &["a%"], &["a#"], &["a"],
        &["1.5", "1_5"], &["15"], &["-15"], &["Rh-"], &["Rh+"], &["Rh"],
    ]);
}

#[test]
#[rustfmt::skip]
fn knows_the_names_of_ids() {
    assert_sorts(
        is_id_name,
        &["id", "_id", "CustomerId", "customer_id", "customerID", "customerid", "ID_client",
            "IDClient", "SK_ID_CURR", "uuid", "RowNumber", "rownames", "index", "Unnamed: 0",
            "Unnamed: 0.1", "...1", "__index_level_0__", "Sl. No", "Serial No.", "Nr", "#",
            "order_number", "Order #", ""],
        &["paid", "PAID", "lipid", "grid", "idea", "x", "year", "number_of_rooms", "price index",
            "is_valid", "isValid", "has_id", "id_count", "week_number", "# of rooms", "Unnamed: 7",
            "NO2", "casino"],
    );
}
