//! gblinear: a bias, plus each present value times its weight.

use std::ops::Range;

use crate::table::{Matrix, Values};

pub struct Linear {
    /// (columns + 1) × outputs, the biases last.
    weights: Vec<f32>,
    outputs: usize,
}

impl Linear {
    pub fn new(weights: &[f32], outputs: usize) -> Self {
        Self { weights: weights.to_vec(), outputs }
    }

    pub fn add_margins(&self, matrix: &Matrix, rows: Range<usize>, margins: &mut [f32]) {
        for (row, margins) in rows.zip(margins.chunks_exact_mut(self.outputs)) {
            self.terms(matrix, row, &mut |_, output, term| margins[output] += term);
        }
    }

    /// Calls `add(column, output, term)` in XGBoost's order. The bias is the column after the last.
    pub fn terms(&self, matrix: &Matrix, row: usize, add: &mut dyn FnMut(usize, usize, f32)) {
        let mut add_column = |column: usize, value: f32| {
            let weights = &self.weights[column * self.outputs..][..self.outputs];
            for (output, weight) in weights.iter().enumerate().filter(|_| !value.is_nan()) {
                add(column, output, value * weight);
            }
        };
        add_column(matrix.columns, 1.0);
        match &matrix.values {
            Values::Dense(values) => {
                for (at, &value) in
                    values[row * matrix.columns..][..matrix.columns].iter().enumerate()
                {
                    add_column(at, value);
                }
            }
            Values::Sparse { starts, columns, values } => {
                for entry in starts[row] as usize..starts[row + 1] as usize {
                    add_column(columns[entry] as usize, values[entry]);
                }
            }
        }
    }
}
