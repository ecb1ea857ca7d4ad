//! The other libraries whose models are read, and how their files are told from XGBoost's.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Library {
    #[serde(rename = "LightGBM")]
    LightGbm,
    CatBoost,
}

/// Where a converted model came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub library: Library,
    /// That library's name for the objective.
    pub objective: String,
}

/// How files begin, spaces apart: as their library writes them, or with their keys sorted.
const OPENINGS: [(&str, Library); 8] = [
    ("treeversion=", Library::LightGbm),
    (r#"{"name":"tree""#, Library::LightGbm),
    (r#"{"average_output""#, Library::LightGbm),
    (r#"{"ctr_data""#, Library::CatBoost),
    (r#"{"features_info""#, Library::CatBoost),
    (r#"{"model_info""#, Library::CatBoost),
    (r#"{"oblivious_trees""#, Library::CatBoost),
    (r#"{"trees""#, Library::CatBoost),
];

impl Library {
    /// The library whose file begins with these bytes.
    pub fn of(start: &[u8]) -> Option<Self> {
        // A byte order mark is not ASCII.
        let visible = || start.iter().copied().filter(u8::is_ascii_graphic);
        let opens = |opening: &str| visible().take(opening.len()).eq(opening.bytes());
        OPENINGS.iter().find(|(opening, _)| opens(opening)).map(|&(_, library)| library)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::LightGbm => "LightGBM",
            Self::CatBoost => "CatBoost",
        }
    }
}
