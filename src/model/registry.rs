//! Which schema holds for a domain and a name at a version.
//!
//! A schema is whatever its user needs: an ONNX operator's signature, or the reader of a stored
//! format. It holds from the version that defines it until one that replaces or removes it.

use crate::error::Result;
use crate::{bail, error};

/// A definition or a removal.
pub struct Change<S> {
    name: &'static str,
    since: u32,
    schema: Option<S>,
}

impl<S> Change<S> {
    pub fn define(name: &'static str, since: u32, schema: S) -> Self {
        Self { name, since, schema: Some(schema) }
    }

    pub fn remove(name: &'static str, since: u32) -> Self {
        Self { name, since, schema: None }
    }
}

struct Domain<S> {
    name: &'static str,
    latest: u32,
    changes: Vec<Change<S>>,
}

pub struct Registry<S> {
    domains: Vec<Domain<S>>,
}

impl<S> Default for Registry<S> {
    fn default() -> Self {
        Self { domains: Vec::new() }
    }
}

impl<S> Registry<S> {
    /// Adds a domain, whose versions run from 1 to `latest`.
    pub fn with_built_in(
        mut self,
        name: &'static str,
        latest: u32,
        changes: Vec<Change<S>>,
    ) -> Self {
        debug_assert!(changes.iter().all(|change| (1..=latest).contains(&change.since)));
        self.domains.push(Domain { name, latest, changes });
        self
    }

    /// The newest schema at or below `version`, unless it was removed since.
    pub fn find(&self, domain: &str, name: &str, version: u32) -> Option<&S> {
        let changes = self.domain(domain)?.changes.iter();
        let earlier = changes.filter(|change| change.name == name && change.since <= version);
        earlier.max_by_key(|change| change.since)?.schema.as_ref()
    }

    /// The schema of something stored at `version`, which must not be from the future.
    /// `name` appears in the error, so it should be a noun that users know: "checkpoint".
    pub fn reader(&self, domain: &str, name: &str, version: u32) -> Result<&S> {
        let latest = self.domain(domain).map_or(0, |domain| domain.latest);
        if version > latest {
            bail!(
                UnsupportedVersion,
                "This {name} has format version {version}, and this release of wasmboost reads up to version {latest}. Upgrade wasmboost."
            );
        }
        self.find(domain, name, version).ok_or_else(|| {
            error!(
                UnsupportedVersion,
                "wasmboost cannot read a {name} of format version {version}."
            )
        })
    }

    fn domain(&self, name: &str) -> Option<&Domain<S>> {
        self.domains.iter().find(|domain| domain.name == name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Code;

    fn registry() -> Registry<&'static str> {
        let changes = vec![
            Change::define("a", 1, "a1"),
            Change::define("a", 3, "a3"),
            Change::define("b", 2, "b2"),
            Change::remove("b", 4),
        ];
        Registry::default().with_built_in("d", 4, changes)
    }

    #[test]
    fn a_schema_holds_until_it_is_replaced_or_removed() {
        let versions = |name| [1, 2, 3, 4].map(|it| registry().find("d", name, it).copied());
        assert_eq!(versions("a"), ["a1", "a1", "a3", "a3"].map(Some));
        assert_eq!(versions("b"), [None, Some("b2"), Some("b2"), None]);
        assert_eq!(registry().find("other", "a", 3), None);
    }

    #[test]
    fn a_stored_version_from_the_future_is_refused() {
        assert_eq!(registry().reader("d", "a", 4), Ok(&"a3"));
        let error = registry().reader("d", "a", 5).unwrap_err();
        assert_eq!(error.code, Code::UnsupportedVersion);
        assert!(error.message.contains("version 5") && error.message.contains("Upgrade"));
    }
}
