//! Feature values as the learner and the predictor see them.

/// Rows of f32 values. NaN is missing, and a category is its code.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    pub rows: usize,
    pub columns: usize,
    pub values: Values,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Row-major.
    Dense(Vec<f32>),
    /// Compressed rows: row `r` owns the entries `starts[r]..starts[r + 1]`, whose columns ascend
    /// and whose values are never NaN. An absent entry is missing.
    Sparse { starts: Vec<u32>, columns: Vec<u32>, values: Vec<f32> },
}

impl Matrix {
    pub fn dense(rows: usize, columns: usize, values: Vec<f32>) -> Self {
        debug_assert_eq!(values.len(), rows * columns);
        Self { rows, columns, values: Values::Dense(values) }
    }

    pub fn get(&self, row: usize, column: usize) -> f32 {
        match &self.values {
            Values::Dense(values) => values[row * self.columns + column],
            Values::Sparse { starts, columns, values } => {
                let start = starts[row] as usize;
                columns[start..starts[row + 1] as usize]
                    .binary_search(&(column as u32))
                    .map_or(f32::NAN, |entry| values[start + entry])
            }
        }
    }
}
