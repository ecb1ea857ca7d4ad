//! Reads the `WorkerOptions` of js/input/options.ts.

use js_sys::Array;
use wasm_bindgen::prelude::*;

use crate::table::{ColumnType, CsvOptions, ReadOptions, ReadPurpose};
use crate::wasm::values::Fields;

const PURPOSES: [(&str, ReadPurpose); 4] = [
    ("learn", ReadPurpose::Learn),
    ("continue", ReadPurpose::Continue),
    ("predict", ReadPurpose::Predict),
    ("preview", ReadPurpose::Preview),
];

pub(super) fn read_options(given: &Fields) -> ReadOptions {
    let names = |name| given.texts(name).unwrap_or_default();
    ReadOptions {
        purpose: given.choice("purpose", &PURPOSES).unwrap_or_default(),
        labels: names("labels"),
        label_lower: given.text("labelLower"),
        label_upper: given.text("labelUpper"),
        weight: given.text("weight"),
        base_margins: names("baseMargins"),
        group: given.text("group"),
        features: given.texts("features"),
        ignore: names("ignore"),
        keep: names("keep"),
        missing: given.number("missing"),
        types: given.get("types").map(column_types).unwrap_or_default(),
        csv: given.get("csv").map(|csv| csv_options(&Fields(csv))).unwrap_or_default(),
    }
}

fn column_types(pairs: JsValue) -> Vec<(String, ColumnType)> {
    let read = |pair: JsValue| {
        let pair: Array = pair.unchecked_into();
        Some((pair.get(0).as_string()?, ColumnType::named(&pair.get(1).as_string()?)?))
    };
    pairs.unchecked_into::<Array>().iter().filter_map(read).collect()
}

fn csv_options(given: &Fields) -> CsvOptions {
    let character = |name| given.text(name)?.chars().next();
    CsvOptions {
        encoding: None,
        charset: None,
        delimiter: character("delimiter"),
        quote: character("quote"),
        header: given.flag("header"),
        names: given.texts("names"),
        skip_lines: given.number("skipLines").map(|lines| lines as u32),
        decimal: character("decimal"),
        date_order: given.text("dateOrder"),
    }
}
