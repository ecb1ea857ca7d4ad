//! A parameter's value as the user wrote it.

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Flag(bool),
    Number(f64),
    Text(String),
    List(Vec<Value>),
    Map(Vec<(String, Value)>),
}

impl Value {
    /// The params object, a list of groups and one group. It also ends the reading of a cycle.
    pub const DEEPEST: usize = 3;

    /// A finite number, perhaps written as text.
    pub fn number(&self) -> Option<f64> {
        let number = match self {
            Self::Number(number) => *number,
            Self::Text(text) => text.trim().parse::<f64>().ok()?,
            _ => return None,
        };
        number.is_finite().then_some(number)
    }

    pub fn whole(&self) -> Option<i64> {
        self.number().filter(|number| number.fract() == 0.0).map(|number| number as i64)
    }

    pub fn flag(&self) -> Option<bool> {
        match self {
            Self::Flag(flag) => Some(*flag),
            Self::Text(text) if text.eq_ignore_ascii_case("true") => Some(true),
            Self::Text(text) if text.eq_ignore_ascii_case("false") => Some(false),
            _ => self.whole().filter(|bit| matches!(bit, 0 | 1)).map(|bit| bit == 1),
        }
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The items of a list, of text such as `(1, 0)`, `[[0, 1], ['a']]` or `a,b`, or a lone value.
    pub fn items(&self) -> Option<Vec<Value>> {
        match self {
            Self::List(items) => Some(items.clone()),
            Self::Text(text) => parse_items(text),
            Self::Number(_) => Some(vec![self.clone()]),
            _ => None,
        }
    }
}

fn parse_items(text: &str) -> Option<Vec<Value>> {
    let mut open: Vec<Vec<Value>> = vec![Vec::new()];
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        match first {
            '[' | '(' if open.len() < Value::DEEPEST => open.push(Vec::new()),
            '[' | '(' => return None,
            ']' | ')' => {
                let items = open.pop()?;
                open.last_mut()?.push(Value::List(items));
            }
            '"' | '\'' => {
                length = rest[1..].find(first)? + 2;
                open.last_mut()?.push(Value::Text(rest[1..length - 1].into()));
            }
            _ if first == ',' || first.is_whitespace() => {}
            _ => {
                length = rest.find([',', '[', ']', '(', ')']).unwrap_or(rest.len());
                let word = Value::Text(rest[..length].trim_end().into());
                open.last_mut()?.push(word.number().map_or(word, Value::Number));
            }
        }
        rest = &rest[length..];
    }
    let items = open.pop().filter(|_| open.is_empty())?;
    Some(if let [Value::List(inner)] = &items[..] { inner.clone() } else { items })
}

/// As the user would write it in JavaScript.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Null => write!(out, "null"),
            Self::Flag(flag) => write!(out, "{flag}"),
            Self::Number(number) => number.fmt(out),
            Self::Text(text) => write!(out, "\"{text}\""),
            Self::List(items) => {
                let items: Vec<_> = items.iter().map(Self::to_string).collect();
                write!(out, "[{}]", items.join(", "))
            }
            Self::Map(entries) => {
                let entries: Vec<_> =
                    entries.iter().map(|(key, value)| format!("{key}: {value}")).collect();
                write!(out, "{{ {} }}", entries.join(", "))
            }
        }
    }
}
