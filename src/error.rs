//! The crate's one error type, which JavaScript sees as `WasmboostError`.

use crate::note::Advice;
use crate::setting::Setting;

/// The kind of a failure. Its name is the public, stable `WasmboostError.code`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    /// An option or parameter is unknown, of the wrong type or out of range.
    InvalidOption,
    /// The rows cannot be read, or cannot serve the request.
    InvalidData,
    /// A model file is truncated or inconsistent.
    InvalidModel,
    /// XGBoost has this feature and wasmboost does not.
    Unsupported,
    /// A stored format is newer than this release.
    UnsupportedVersion,
    /// A documented limit was passed.
    LimitExceeded,
    /// The request needs unbinned values that the data set did not keep.
    RawValuesNeeded,
    /// A replayed source yielded other rows than the first time.
    SourceChanged,
    /// Another consumer is reading the same pages.
    Busy,
    /// The data set was disposed.
    Disposed,
    /// Nothing is stored under that name.
    NotFound,
    OutOfMemory,
    QuotaExceeded,
    /// The page store is absent or failed.
    StorageFailed,
    /// A stored page is gone or damaged.
    StorageCorrupt,
    /// A checkpoint was made with other data or parameters.
    CheckpointMismatch,
    /// Gradients or leaves stopped being finite.
    Diverged,
    /// The caller's iterator or callback threw.
    CallbackFailed,
    /// The caller's signal fired; JavaScript sees an `AbortError`.
    Aborted,
}

impl Code {
    pub fn name(self) -> &'static str {
        match self {
            Self::InvalidOption => "INVALID_OPTION",
            Self::InvalidData => "INVALID_DATA",
            Self::InvalidModel => "INVALID_MODEL",
            Self::Unsupported => "UNSUPPORTED",
            Self::UnsupportedVersion => "UNSUPPORTED_VERSION",
            Self::LimitExceeded => "LIMIT_EXCEEDED",
            Self::RawValuesNeeded => "RAW_VALUES_NEEDED",
            Self::SourceChanged => "SOURCE_CHANGED",
            Self::Busy => "BUSY",
            Self::Disposed => "DISPOSED",
            Self::NotFound => "NOT_FOUND",
            Self::OutOfMemory => "OUT_OF_MEMORY",
            Self::QuotaExceeded => "QUOTA_EXCEEDED",
            Self::StorageFailed => "STORAGE_FAILED",
            Self::StorageCorrupt => "STORAGE_CORRUPT",
            Self::CheckpointMismatch => "CHECKPOINT_MISMATCH",
            Self::Diverged => "DIVERGED",
            Self::CallbackFailed => "CALLBACK_FAILED",
            Self::Aborted => "ABORTED",
        }
    }
}

/// A failure, with a message for the user that names the cause and, where there is one, the fix.
/// It is boxed to keep a `Result` small in loops over cells.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.message)]
pub struct Error(Box<Failure>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub code: Code,
    pub message: String,
    /// The line of the file at fault, counted from 1.
    pub line: Option<u64>,
    /// The name of the column at fault.
    pub column: Option<String>,
    pub unknown_name: Option<UnknownName>,
    pub advice: Option<Advice>,
}

/// A name that is none of those known. The caller's side adds the nearest to the message.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct UnknownName {
    pub given: String,
    pub known: Vec<String>,
}

impl Error {
    #[cold]
    pub fn new(code: Code, message: std::fmt::Arguments) -> Self {
        let message = std::fmt::format(message);
        Self(Box::new(Failure {
            code,
            message,
            line: None,
            column: None,
            unknown_name: None,
            advice: None,
        }))
    }

    pub fn at_line(mut self, line: u64) -> Self {
        self.0.line = Some(line);
        self
    }

    /// Says in which of several things the fault lies: "File 2".
    pub fn within(mut self, what: &str) -> Self {
        self.0.message = format!("{what}: {}", self.message);
        self
    }

    pub fn in_column(mut self, name: &str) -> Self {
        self.0.column = Some(name.into());
        self
    }

    pub fn advising(mut self, setting: Setting, text: std::fmt::Arguments) -> Self {
        self.0.advice = Some(Advice::append(&mut self.0.message, setting, text));
        self
    }

    /// Marks `given` as a possible misspelling of one of the `known` names.
    pub fn suggesting(mut self, given: &str, known: impl IntoIterator<Item: Into<String>>) -> Self {
        let known = known.into_iter().map(Into::into).collect();
        self.0.unknown_name = Some(UnknownName { given: given.into(), known });
        self
    }
}

impl std::ops::Deref for Error {
    type Target = Failure;

    fn deref(&self) -> &Failure {
        &self.0
    }
}

pub type Result<T> = std::result::Result<T, Error>;

/// Builds an [`Error`]: `error!(InvalidOption, "eta is {eta}")`.
#[macro_export]
macro_rules! error {
    ($code:ident, $($message:tt)+) => {
        $crate::error::Error::new($crate::error::Code::$code, format_args!($($message)+))
    };
}

/// Returns early with an [`error!`].
#[macro_export]
macro_rules! bail {
    ($($error:tt)+) => {
        return Err($crate::error!($($error)+))
    };
}
