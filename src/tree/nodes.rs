//! A decision tree, and the plain way to walk it.

/// Node 0 is the root. Nodes that the root cannot reach may exist: pruning leaves them in XGBoost's
/// files, and leaf indices must keep their meaning.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "train", derive(serde::Serialize, serde::Deserialize))]
pub struct Tree {
    pub nodes: Vec<Node>,
}

#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "train", derive(serde::Serialize, serde::Deserialize))]
pub struct Node {
    /// `None` for a leaf.
    pub split: Option<Split>,
    /// A leaf's output, `eta` included.
    pub value: f32,
    /// XGBoost's `base_weights`: for an inner node, its output as a leaf before `eta`.
    pub base_weight: f32,
    /// The sum of the hessians of the node's training rows.
    pub cover: f32,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "train", derive(serde::Serialize, serde::Deserialize))]
pub struct Split {
    pub column: u32,
    pub condition: Condition,
    pub missing_left: bool,
    pub left: u32,
    pub right: u32,
    pub gain: f32,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "train", derive(serde::Serialize, serde::Deserialize))]
pub enum Condition {
    /// Values below this go left. Negative infinity parts missing values from all others.
    Below(f32),
    /// These codes, ascending and at least one, go right.
    Categories(Vec<u32>),
}

impl Split {
    pub fn goes_left(&self, value: f32) -> bool {
        match &self.condition {
            _ if value.is_nan() => self.missing_left,
            Condition::Below(threshold) => value < *threshold,
            Condition::Categories(codes) => {
                value < 0.0 || codes.binary_search(&(value as u32)).is_err()
            }
        }
    }

    pub fn child(&self, value: f32) -> usize {
        (if self.goes_left(value) { self.left } else { self.right }) as usize
    }
}

impl Tree {
    /// The leaf that a row reaches, given its value in each column.
    pub fn leaf(&self, value_of: impl Fn(usize) -> f32) -> usize {
        let mut node = 0;
        while let Some(split) = &self.nodes[node].split {
            node = split.child(value_of(split.column as usize));
        }
        node
    }

    /// The nodes that the root reaches, each with its depth and before its children.
    pub fn breadth_first(&self) -> Vec<(usize, usize)> {
        let mut order = vec![(0, 0)];
        let mut next = 0;
        while let Some(&(node, depth)) = order.get(next) {
            if let Some(split) = &self.nodes[node].split {
                order.extend([split.left, split.right].map(|child| (child as usize, depth + 1)));
            }
            next += 1;
        }
        order
    }

    /// The column and threshold of every split. One on categories has NaN, which no cut equals.
    pub fn thresholds(&self) -> impl Iterator<Item = (usize, f32)> {
        self.nodes.iter().filter_map(|node| node.split.as_ref()).map(|split| {
            match split.condition {
                Condition::Below(threshold) => (split.column as usize, threshold),
                Condition::Categories(_) => (split.column as usize, f32::NAN),
            }
        })
    }
}
