//! Seeded random models and rows, rich in the values where two walks of a tree could part ways.

use super::{Booster, Model, NodeVectors, Output, Scorer};
use crate::objective::ObjectiveSpec;
use crate::runtime::random::Key;
use crate::table::{Class, Column, ColumnType, LabelType, Matrix, Values};
use crate::tree::{Condition, Node, Split, Tree};

const NUMBERS: [f32; 12] =
    [f32::NEG_INFINITY, f32::MIN, -1.5, -0.5, -0.0, 0.0, 1e-45, 0.1, 1.0, 2.5, 3e38, f32::INFINITY];
const CODES: [u32; 9] = [0, 1, 2, 6, 7, 31, 32, 64, 257];
const NAMES: [&str; 8] = ["", "é", "日本語", "a\"b\\", "\\u00e9", "\u{1}\n", "😀", "__proto__"];

pub struct Dice {
    key: Key,
    throws: usize,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self { key: Key::new(seed), throws: 0 }
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.throws += 1;
        self.key.at(self.throws).below(count)
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn real(&mut self) -> f32 {
        self.below(1 << 20) as f32 / 500_000.0 - 1.0
    }

    fn reals(&mut self, count: usize) -> Vec<f32> {
        (0..count).map(|_| self.real()).collect()
    }

    pub fn matrix(&mut self, rows: usize, columns: usize) -> Matrix {
        let cell = |_| match self.below(5) {
            0 => f32::NAN,
            1 | 2 => self.pick(&CODES) as f32,
            _ => self.pick(&NUMBERS),
        };
        Matrix::dense(rows, columns, (0..rows * columns).map(cell).collect())
    }

    /// For linear models, whose sums of infinities would be NaN.
    pub fn finite_matrix(&mut self, rows: usize, columns: usize) -> Matrix {
        let matrix = self.matrix(rows, columns);
        let cell = |cell| matrix.get(cell / columns, cell % columns).clamp(-300.0, 300.0);
        Matrix::dense(rows, columns, (0..rows * columns).map(cell).collect())
    }

    /// Scalar trees, with DART's weights at times.
    pub fn model(&mut self) -> Model {
        let mut model = Model::default();
        model.schema.named = true;
        model.schema.missing = self.pick(&[None, Some(-999.0), Some(f32::INFINITY)]);
        model.schema.columns = (0..=self.below(6)).map(|index| self.column(index)).collect();
        let outputs = self.pick(&[1, 1, 3]);
        model.base_score = self.reals(outputs);
        if outputs == 3 {
            model.objective = ObjectiveSpec::Softprob { classes: 3 };
            let classes = [Class::Number(0.1), Class::Number(-7.0), Class::Text(NAMES[4].into())];
            model.classes = classes.into();
            model.schema.label_names = vec![self.pick(&NAMES).into()];
            model.schema.label_type = LabelType::Text(NAMES.map(String::from).into());
        }
        model.threshold = self.pick(&[None, Some(0.1 + 0.2)]);
        #[cfg(feature = "train")]
        model.params.insert("eta".into(), f64::from(self.real()).into());
        let ensemble = &mut model.ensemble;
        ensemble.parallel_trees = 1;
        for _ in 0..self.below(5) {
            for output in 0..outputs {
                ensemble.trees.push(self.tree(&model.schema.columns));
                ensemble.tree_outputs.push(output as u32);
            }
            ensemble.round_ends.push(ensemble.trees.len() as u32);
        }
        if self.below(3) == 0 {
            ensemble.tree_weights = self.reals(ensemble.trees.len());
        }
        model
    }

    /// Of any booster.
    pub fn foreign_model(&mut self) -> Model {
        let mut model = self.model();
        let outputs = model.outputs();
        if self.below(4) == 0 {
            let weights = self.reals((model.schema.columns.len() + 1) * outputs);
            model.booster = Booster::Linear { weights, rounds: 3 };
            model.ensemble = Default::default();
        } else if outputs > 1 && !model.ensemble.trees.is_empty() && self.below(2) == 0 {
            let trees = model.ensemble.trees.iter_mut();
            let vectors = trees.map(|tree| self.vectors(tree, outputs)).collect();
            model.booster = Booster::VectorLeaves(vectors);
            model.ensemble.tree_outputs.fill(0);
        }
        model
    }

    fn vectors(&mut self, tree: &mut Tree, outputs: usize) -> NodeVectors {
        let mut values = Vec::new();
        for node in &mut tree.nodes {
            values.extend(if node.value == 0.0 { vec![0.0; outputs] } else { self.reals(outputs) });
            (node.value, node.base_weight) = (0.0, 0.0);
        }
        NodeVectors { base_weights: self.reals(values.len()), values }
    }

    fn column(&mut self, index: usize) -> Column {
        use ColumnType::*;
        let kind = self.pick(&[Number, Number, Category, Category, Boolean, Date]);
        let names: &[&str] = self.pick(&[&NAMES[..], &["7", "-3", "10"], &["1", "01"], &[]]);
        let categories = names.iter().filter(|_| kind == Category).map(|&name| name.into());
        Column {
            name: format!("{}{index}", self.pick(&NAMES)),
            kind,
            categories: categories.collect(),
            ..Column::default()
        }
    }

    fn tree(&mut self, columns: &[Column]) -> Tree {
        let mut nodes = vec![Node { cover: 100.0, ..Node::default() }];
        let mut leaves = vec![0];
        let is_chain = self.below(4) == 0;
        for _ in 0..self.below(20) {
            let parent =
                leaves.remove(if is_chain { leaves.len() - 1 } else { self.below(leaves.len()) });
            let left = nodes.len();
            let left_cover = nodes[parent].cover * self.pick(&[0.0, 0.1, 0.3, 0.5, 0.8, 0.99]);
            for cover in [left_cover, nodes[parent].cover - left_cover] {
                nodes.push(Node { cover, base_weight: self.real(), ..Node::default() });
            }
            nodes[parent].split = Some(self.split(columns, left as u32));
            leaves.extend([left, left + 1]);
        }
        leaves.into_iter().for_each(|leaf| nodes[leaf].value = self.real());
        // What pruning leaves behind.
        nodes.resize(nodes.len() + self.pick(&[0, 0, 2]), Node::default());
        Tree { nodes }
    }

    fn split(&mut self, columns: &[Column], left: u32) -> Split {
        let column = self.below(columns.len());
        let codes: Vec<u32> = CODES.into_iter().filter(|_| self.below(3) == 0).collect();
        let condition = match columns[column].kind {
            ColumnType::Category if !codes.is_empty() => Condition::Categories(codes),
            _ => Condition::Below(self.pick(&NUMBERS)),
        };
        let (missing_left, gain) = (self.below(2) == 0, self.real().abs());
        Split { column: column as u32, condition, missing_left, left, right: left + 1, gain }
    }
}

/// One tree that leans right, with a column for each level.
pub fn chain(depth: usize) -> Model {
    let mut nodes = vec![Node { cover: 1.0, ..Node::default() }; 2 * depth + 1];
    for level in 0..depth {
        let (column, left) = (level as u32, 2 * level as u32 + 1);
        let condition = Condition::Below(-2.0);
        nodes[2 * level].cover = (depth - level + 1) as f32;
        nodes[2 * level].split = Some(Split {
            column,
            condition,
            missing_left: false,
            left,
            right: left + 1,
            gain: 1.0,
        });
        nodes[2 * level + 1].value = (level % 3) as f32;
    }
    let mut model = Model { base_score: vec![0.5], ..Model::default() };
    let column = |index| Column { name: format!("f{index}"), ..Column::default() };
    model.schema.columns = (0..depth).map(column).collect();
    model.ensemble.trees = vec![Tree { nodes }];
    (model.ensemble.tree_outputs, model.ensemble.round_ends) = (vec![0], vec![1]);
    model.ensemble.parallel_trees = 1;
    model
}

pub fn score(model: &Model, output: Output, matrix: &Matrix) -> Vec<f32> {
    let scorer = Scorer::new(model, output, None).unwrap();
    let mut values = vec![f32::NAN; matrix.rows * scorer.width()];
    scorer.score(matrix, 0..matrix.rows, None, &mut values).unwrap();
    values
}

pub fn plain_margin(model: &Model, matrix: &Matrix, row: usize, output: usize) -> f32 {
    let mut margin = model.base_margins()[output];
    if let Booster::Linear { weights, .. } = &model.booster {
        margin += weights[matrix.columns * model.outputs() + output];
        for column in (0..matrix.columns).filter(|&column| !matrix.get(row, column).is_nan()) {
            margin += matrix.get(row, column) * weights[column * model.outputs() + output];
        }
    }
    for (index, tree) in model.ensemble.trees.iter().enumerate() {
        if model.outputs_of(index).contains(&output) {
            margin += model.node_values(index, output)[tree.leaf(|at| matrix.get(row, at))];
        }
    }
    margin
}

/// The same rows, with the missing values left out.
pub fn sparse(matrix: &Matrix) -> Matrix {
    let (mut starts, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
    for row in 0..matrix.rows {
        for column in (0..matrix.columns).filter(|&column| !matrix.get(row, column).is_nan()) {
            columns.push(column as u32);
            values.push(matrix.get(row, column));
        }
        starts.push(values.len() as u32);
    }
    Matrix { values: Values::Sparse { starts, columns, values }, ..*matrix }
}
