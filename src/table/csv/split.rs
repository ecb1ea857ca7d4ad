//! Which delimiter and quotes a file uses, by trying each on its first rows.

use super::cursor::Cursor;
use super::head::{Head, PREAMBLE_ROWS};
use super::mends::Mend;
use super::rows::{Body, Row, kind, usual_width};
use super::syntax::Syntax;
use crate::table::ColumnType;

/// Of two that fit equally well the later wins, since a comma may also be a decimal mark.
const DELIMITERS: [u8; 4] = *b",|;\t";
/// Room for a long preamble, and for more rows than that below it.
const SNIFFED_ROWS: usize = 300;

/// The head as one syntax cuts it.
pub struct Split<'a> {
    pub start: Cursor<'a>,
    pub rows: Vec<Row<'a>>,
    is_whole_file: bool,
}

impl<'a> Split<'a> {
    /// By the syntax that fits best.
    pub fn of(head: &Head<'a>) -> Self {
        let syntax = Syntax::new(b',', head.options.quote.map(|quote| quote as u8));
        let mut start = Cursor::new(head.text, head.first_line, syntax);
        let declared = declared_delimiter(&mut start);
        let uncut = Self { start, rows: Vec::new(), is_whole_file: head.is_whole_file };
        let split = match head.options.delimiter.map(|it| it as u8).or(declared) {
            Some(b' ') => uncut.by_spaces(),
            Some(delimiter) => uncut.by(delimiter),
            None => uncut.by_best_delimiter(head),
        };
        split.by_best_quotes()
    }

    /// Comments have no say, unless there is little else.
    pub fn voters(&self) -> Vec<&Row<'a>> {
        let plain: Vec<_> = self.rows.iter().filter(|row| !row.may_be_comment()).collect();
        if plain.len() > 1 { plain } else { self.rows.iter().collect() }
    }

    fn with(&self, syntax: Syntax) -> Self {
        let (start, is_whole_file) = (Cursor { syntax, ..self.start }, self.is_whole_file);
        Self { start, rows: Row::read_all(start, SNIFFED_ROWS, is_whole_file), is_whole_file }
    }

    fn by(&self, delimiter: u8) -> Self {
        self.with(Syntax { delimiter, ..self.start.syntax })
    }

    /// Two spaces enclose an empty cell only if that makes the rows as even as they can be.
    fn by_spaces(&self) -> Self {
        let single = self.by(b' ');
        let aligned = self.with(Syntax { is_aligned: true, ..single.start.syntax });
        let is_tight = |row: &&Row| row.filled().count() == row.cells.len();
        let starts_tight = single.voters().first().is_some_and(is_tight);
        let is_single = single.even_rows() + usize::from(starts_tight) > aligned.even_rows();
        if is_single && single.is_regular() { single } else { aligned }
    }

    fn by_best_delimiter(&self, head: &Head) -> Self {
        let present = DELIMITERS.into_iter().filter(|&it| head.text.contains(char::from(it)));
        let scored = present.map(|it| self.by(it)).map(|split| (split.score(head), split));
        let best = scored.max_by_key(|(score, _)| *score).filter(|((_, rows), _)| *rows > 0);
        let rival = match best {
            Some((_, best)) if best.is_one_number_column(head) => return self.by(b';'),
            Some(((true, _), best)) if best.start.syntax.delimiter != b'\t' => return best,
            Some((_, best)) if best.even_rows() == best.voters().len() => return best,
            other => other.map(|(_, best)| best),
        };
        let spaced = Some(self.by_spaces()).filter(|it| it.is_spaced(head, rival.as_ref()));
        spaced.or(rival).unwrap_or_else(|| self.by(b','))
    }

    fn by_best_quotes(self) -> Self {
        let (Cursor { text, syntax, .. }, voters) = (self.start, self.voters());
        let is_wrapped = |(_, cell): (usize, &str)| {
            cell.strip_prefix('\'').is_some_and(|rest| rest.ends_with('\''))
        };
        let has_apostrophes = voters.first().is_some_and(|row| row.filled().all(is_wrapped));
        if has_apostrophes && syntax.quote.is_some() && !text.contains('"') {
            return self.with(Syntax { quote: Some(b'\''), ..syntax });
        }
        if !text.contains('\\') {
            return self;
        }
        let other = self.with(Syntax { prefers_backslash: true, ..syntax });
        let needs_it = self.rows.iter().any(|row| row.end.mend == Some(Mend::Backslash));
        if other.even_rows() + usize::from(needs_it) > self.even_rows() { other } else { self }
    }

    /// How many rows have the usual width.
    fn even_rows(&self) -> usize {
        usual_width(self.voters()).1
    }

    /// How many rows have one width of two cells or more, or are no wider than the first.
    fn agreeing(&self) -> usize {
        let voters = self.voters();
        let wide = || voters.iter().copied().filter(|row| row.cells.len() > 1);
        let within_first = wide().filter(|row| row.cells.len() <= voters[0].cells.len());
        usual_width(wide()).1.max(within_first.count())
    }

    fn is_regular(&self) -> bool {
        self.agreeing() > 0 && 2 * self.agreeing() >= self.voters().len()
    }

    /// Whether it brings out a known name, and how many rows agree.
    fn score(&self, head: &Head) -> (bool, usize) {
        let near_top = self.voters().into_iter().take(PREAMBLE_ROWS);
        let has_name = near_top.filter(|row| row.cells.len() > 1).any(|row| head.has_name(row));
        (has_name, if has_name || self.is_regular() { self.agreeing() } else { 0 })
    }

    /// As in `price`, `1,5`, `2,25`.
    fn is_one_number_column(&self, head: &Head) -> bool {
        let is_number = |row: &Row| kind(row.text()) == Some(ColumnType::Number);
        let (first, rest) = (&self.rows[0], &self.rows[1..]);
        first.cells.len() == 1 && head.has_name(first) && rest.iter().all(is_number)
    }

    /// Spaces also part the words of a single column, so they must show more than equal widths.
    fn is_spaced(&self, head: &Head, rival: Option<&Self>) -> bool {
        let voters = self.voters();
        let (width, count) = usual_width(voters.iter().copied());
        let body = Body(voters.iter().copied().filter(|row| row.cells.len() == width).collect());
        let is_one_column = self.rows.first().is_none_or(|row| head.is_known(row.text()))
            || 2 * body.count(|row| kind(row.text()) == Some(ColumnType::Date)) >= count;
        if width < 2 || 3 * count < 2 * voters.len() || is_one_column {
            return false;
        }
        let typed = (0..width).filter(|&column| body.is_typed(column)).count();
        let is_quoted = voters[0].text().contains("\" \"");
        let Some(rival) = rival else { return typed > 0 || is_quoted || head.has_name(voters[0]) };
        // The spaces in `1, 2` and `1 | 2` are only padding.
        let pads = |row: &Row| {
            row.filled().any(|(_, cell)| cell.ends_with(char::from(rival.start.syntax.delimiter)))
        };
        let lacks_header = rival.voters()[0].cells.len() == 1;
        let is_more_even = count + usize::from(lacks_header) > rival.even_rows();
        is_more_even && (is_quoted || 2 * typed > width) && 2 * body.count(pads) < count
    }
}

/// Steps over Excel's `sep=;` line, if there is one.
fn declared_delimiter(cursor: &mut Cursor) -> Option<u8> {
    let line = cursor.text.split(['\r', '\n']).next()?.trim_matches('"');
    let (key, [delimiter, ..]) = line.as_bytes().split_at_checked(4)? else { return None };
    let is_plausible = *delimiter == b'\t' || b",;|:^~ ".contains(delimiter);
    (key.eq_ignore_ascii_case(b"sep=") && is_plausible).then(|| {
        cursor.skip_line();
        *delimiter
    })
}
