//! Settings as JavaScript spells them.

use std::fmt;

use crate::setting::Setting;

impl fmt::Display for Setting {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let words = match self {
            Self::Label => "label",
            Self::LabelColumns => "labelColumns",
            Self::LabelLower => "labelLower",
            Self::LabelUpper => "labelUpper",
            Self::Weight => "weight",
            Self::BaseMargin => "baseMargin",
            Self::Group => "group",
            Self::Features => "features",
            Self::Ignore => "ignore",
            Self::Keep => "keep",
            Self::Missing => "missing",
            Self::Types => "types",
            Self::Strict => "strict",
            Self::PositiveClass => "positiveClass",
            Self::MaxBin => "maxBin",
            Self::MemoryLimit => "storage.memoryLimit",
            Self::KeepRaw => "storage.keepRaw",
            Self::Delimiter => "the delimiter option of csv()",
            Self::Quote => "the quote option of csv()",
            Self::Header => "the header option of csv()",
            Self::SkipLines => "the skipLines option of csv()",
            Self::Decimal => "the decimal option of csv()",
            Self::DateOrder => "the dateOrder option of csv()",
            Self::Encoding => "the encoding option of csv()",
            Self::MatrixNames => "the names option of matrix()",
            Self::Rounds => "rounds",
            Self::Validation => "validation",
            Self::Folds => "folds",
            Self::EarlyStopping => "earlyStoppingRounds",
            Self::StartingModel => "model",
            Self::CustomObjective => "customObjective",
            Self::CustomMetric => "customMetric",
            Self::OnRound => "onRound",
            Self::OnMismatch => "checkpoint.onMismatch",
            Self::AutoTrain => "autoTrain",
            Self::MaxModelBytes => "maxModelBytes",
            Self::SplitBy => "by",
            Self::SplitGap => "gap",
            Self::Threshold => "threshold",
            Self::LoadFeatures => "the features option of Model.load",
            Self::LoadCategories => "the categories option of Model.load",
            Self::LoadClasses => "the classes option of Model.load",
            Self::ParquetReader => "parquet() from 'wasmboost/parquet'",
            Self::WorkbookReader => "xlsx() from 'wasmboost/xlsx'",
            Self::JsonReader => "json() or jsonl()",
            Self::Importer => "Model.load from 'wasmboost', or with npx wasmboost convert",
        };
        let bare = words.strip_prefix("the ").and_then(|it| it.split(' ').next());
        out.write_str(bare.filter(|_| out.alternate()).unwrap_or(words))
    }
}
