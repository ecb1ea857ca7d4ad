//! Holds docs/parameters.md and js/api/params.ts to the tables.

use super::rule::Rule;
use super::table::{FIXED, IGNORED, PARAMETERS, UNSUPPORTED};
use crate::metric::Metric;
use crate::objective::ObjectiveSpec;

const DOCS: &str = include_str!("../../docs/parameters.md");
const TYPES: &str = include_str!("../../js/api/params.ts");

/// The cells of every table in the docs whose first column has that heading.
fn documented(heading: &str) -> Vec<Vec<String>> {
    let cells = |line: &str| -> Vec<String> {
        line.trim_matches('|').split('|').map(|cell| cell.trim().replace('`', "")).collect()
    };
    let tables = DOCS.split("\n\n").filter(|block| cells(block)[0] == heading);
    tables.flat_map(|table| table.lines().skip(2).map(cells)).collect()
}

/// The text of a TypeScript declaration, up to the blank line after it.
fn declaration(start: &str) -> &'static str {
    TYPES.split_once(start).unwrap().1.split("\n\n").next().unwrap()
}

fn quoted(text: &str) -> Vec<&str> {
    text.split('\'').skip(1).step_by(2).collect()
}

fn typescript(rule: Rule) -> String {
    let fixed = match rule {
        Rule::Choice(names) => return format!("'{}'", names.join("' | '")),
        Rule::Flag => "boolean",
        Rule::Seed => "number | 'random'",
        Rule::Numbers | Rule::Probabilities => "number | readonly number[] | string",
        Rule::ObjectiveName => "ObjectiveName",
        Rule::MetricNames => "MetricName | readonly MetricName[]",
        Rule::UpdaterNames => "string | readonly string[]",
        Rule::Directions | Rule::ColumnWeights => {
            "readonly number[] | Readonly<Record<string, number>> | string"
        }
        Rule::Groups => "readonly (readonly (number | string)[])[] | string",
        _ => "number",
    };
    fixed.into()
}

#[test]
fn the_docs_give_every_parameter_with_its_default_and_range() {
    let rows = documented("Name");
    assert_eq!(rows.len(), PARAMETERS.len());
    for (cells, row) in rows.iter().zip(PARAMETERS) {
        assert_eq!(cells[..3], [row.names.join(", "), row.default.into(), row.rule.describe()]);
    }
    let section = DOCS.split_once("## Ignored and refused").unwrap().1;
    let refused = UNSUPPORTED.iter().flat_map(|(names, _)| *names);
    for name in refused.chain(IGNORED).chain(FIXED.iter().map(|(name, _)| name)) {
        assert!(section.split(['`', '\'']).any(|word| word == *name), "{name} is not listed");
    }
}

#[test]
fn the_docs_give_every_objective_and_metric() {
    let objectives = ObjectiveSpec::names().map(|name| {
        let spec =
            ObjectiveSpec::from_file(name, [("quantile_alpha", "0.5"), ("expectile_alpha", "0.5")])
                .unwrap();
        format!("{name} {}", Metric::default_for(&spec).unwrap().name())
    });
    let rows = documented("Objective").into_iter().map(|row| format!("{} {}", row[0], row[3]));
    assert_eq!(Vec::from_iter(rows), Vec::from_iter(objectives));
    let metrics = Metric::names().map(|name| {
        let rises =
            Metric::unbound(name).or(Metric::unbound(&format!("{name}@1"))).unwrap().maximize();
        format!("{name} {}", if rises { "higher" } else { "lower" })
    });
    let rows = documented("Metric").into_iter().map(|row| row[..2].join(" "));
    assert_eq!(Vec::from_iter(rows), Vec::from_iter(metrics));
}

#[test]
fn the_typescript_types_have_the_same_names_values_and_defaults() {
    let mut members = declaration("interface Params").split_inclusive(";\n").map(str::trim_end);
    for row in PARAMETERS {
        for name in row.names {
            let member = members.next().unwrap();
            assert!(member.ends_with(&format!(" {name}?: {};", typescript(row.rule))), "{member}");
            let words = Vec::from_iter(member.split_whitespace().filter(|&word| word != "*"));
            let has_default = words.join(" ").contains(&format!("Default: {}.", row.default));
            assert_eq!(has_default, *name == row.names[0] && !row.default.is_empty(), "{member}");
        }
    }
    for (name, only) in FIXED {
        assert!(members.next().unwrap().replace('\'', "").ends_with(&format!(" {name}?: {only};")));
    }
    assert_eq!(members.next(), Some("}"));
    assert_eq!(quoted(declaration("type IgnoredParams")), IGNORED);
    assert_eq!(quoted(declaration("type ObjectiveName")), Vec::from_iter(ObjectiveSpec::names()));
    let mut metrics = quoted(declaration("type MetricName"));
    metrics.retain(|name| *name != "-");
    assert!(Metric::names().all(|name| metrics.contains(&name)));
    assert!(metrics.iter().all(|name| Metric::names().any(|known| known == *name)));
}
