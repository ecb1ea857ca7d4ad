//! Monotone and interaction constraints.

/// The weights that a node's descendants may take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    lowest: f32,
    highest: f32,
}

impl Bounds {
    pub const NONE: Self = Self { lowest: f32::NEG_INFINITY, highest: f32::INFINITY };

    pub fn only(weight: f32) -> Self {
        Self { lowest: weight, highest: weight }
    }

    pub fn clamp(self, weight: f32) -> f32 {
        weight.max(self.lowest).min(self.highest)
    }

    /// The children's bounds. They meet halfway between their weights, so that no leaf below one
    /// can cross a leaf below the other.
    pub fn split(self, direction: i8, [left, right]: [f32; 2]) -> [Self; 2] {
        let middle = (left + right) / 2.0;
        let (below, above) = (Self { highest: middle, ..self }, Self { lowest: middle, ..self });
        match direction {
            0 => [self, self],
            1.. => [below, above],
            _ => [above, below],
        }
    }
}

/// The columns, ascending, that may follow `path`: its own, and those of every group that holds it
/// whole. `None` allows all.
pub fn interacting_columns(groups: &[Vec<u32>], path: &[u32]) -> Option<Vec<u32>> {
    if groups.is_empty() || path.is_empty() {
        return None;
    }
    let holding = groups.iter().filter(|group| path.iter().all(|column| group.contains(column)));
    let mut columns: Vec<u32> = holding.flatten().chain(path).copied().collect();
    columns.sort_unstable();
    columns.dedup();
    Some(columns)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_narrows_the_groups_that_it_can_stay_in() {
        let groups = [vec![0, 1], vec![1, 2, 3]];
        assert_eq!(interacting_columns(&groups, &[]), None);
        assert_eq!(interacting_columns(&groups, &[1]), Some(vec![0, 1, 2, 3]));
        assert_eq!(interacting_columns(&groups, &[1, 2]), Some(vec![1, 2, 3]));
        assert_eq!(interacting_columns(&groups, &[7]), Some(vec![7]));
    }
}
