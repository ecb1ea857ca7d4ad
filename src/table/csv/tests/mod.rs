mod bytes;
mod grammar;
mod layouts;

use super::*;
use crate::table::{Batch, Hint};

/// All that a reader gives.
#[derive(Debug, PartialEq)]
struct Table {
    names: Vec<String>,
    has_index: bool,
    /// Each row's cells, joined by bars.
    rows: Vec<String>,
    places: Vec<String>,
    warnings: Vec<String>,
    layout: Option<FileLayout>,
}

fn reader(options: CsvOptions, expected: Expected) -> CsvReader {
    CsvReader::new(CsvOptions { quote: Some('"'), ..options }, expected)
}

fn expecting(names: &[&str]) -> Expected {
    Expected { names: names.iter().map(|&name| name.into()).collect(), ..Expected::default() }
}

fn read_by(mut reader: CsvReader, bytes: &[u8], piece: usize) -> Result<Table> {
    let (mut rows, mut places) = (Vec::new(), Vec::new());
    for piece in bytes.chunks(piece).map(Some).chain([None]) {
        match piece {
            Some(piece) => reader.push(piece.into()),
            None => reader.close(),
        }
        while let chunks = reader.chunks()?
            && !chunks.is_empty()
        {
            for chunk in chunks {
                let (Batch { grid, origin, .. }, mends) = chunk.parse(None)?;
                reader.note(mends);
                for row in 0..grid.rows {
                    let cells = (0..grid.columns).map(|column| grid.cell(row, column).spelling());
                    rows.push(cells.collect::<Vec<_>>().join("|"));
                    places.push(origin.place(row));
                }
            }
        }
    }
    let header = reader.layout.iter().map(|layout| &layout.header);
    let names = header.clone().flat_map(|it| (0..it.columns).map(|at| it.name(at).into()));
    let has_index = header.clone().any(|it| it.hints.first() == Some(&Some(Hint::Index)));
    let warnings = reader.notes().into_iter().map(|note| note.message).collect();
    let layout = reader.layout();
    Ok(Table { names: names.collect(), has_index, rows, places, warnings, layout })
}

/// Reads a file whole and in small pieces and chunks, which must agree.
fn read_with(bytes: impl AsRef<[u8]>, options: &CsvOptions, expected: &Expected) -> Result<Table> {
    let (bytes, new) = (bytes.as_ref(), || reader(options.clone(), expected.clone()));
    let table = read_by(new(), bytes, usize::MAX);
    let small = 1 + bytes.len() / 200;
    assert_eq!(table, read_by(new().with_chunk_bytes(small), bytes, small));
    table
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Table> {
    read_with(bytes, &CsvOptions::default(), &Expected::default())
}
