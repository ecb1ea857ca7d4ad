//! What a caller can set, for messages that say how to mend a fault. Each binding spells them:
//! `{}` as a message names one, and `{:#}` as its bare name.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    Label,
    LabelColumns,
    LabelLower,
    LabelUpper,
    Weight,
    BaseMargin,
    Group,
    Features,
    Ignore,
    Keep,
    Missing,
    Types,
    Strict,
    PositiveClass,
    MaxBin,
    MemoryLimit,
    KeepRaw,
    Delimiter,
    Quote,
    Header,
    SkipLines,
    Decimal,
    DateOrder,
    Encoding,
    MatrixNames,
    Rounds,
    Validation,
    Folds,
    EarlyStopping,
    StartingModel,
    CustomObjective,
    CustomMetric,
    OnRound,
    OnMismatch,
    Threshold,
    AutoTrain,
    MaxModelBytes,
    SplitBy,
    SplitGap,
    LoadFeatures,
    LoadCategories,
    LoadClasses,
    ParquetReader,
    WorkbookReader,
    JsonReader,
    Importer,
}

#[cfg(not(target_arch = "wasm32"))]
impl std::fmt::Display for Setting {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        std::fmt::Debug::fmt(self, out)
    }
}
