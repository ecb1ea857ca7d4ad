//! A distribution as a short sorted list of weighted values.

/// Distinct values in ascending order, each with a positive weight.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub value: f32,
    pub weight: f64,
}

/// Finding the heavy points converges in two or three rounds; stopping early is still safe.
const STEP_REFINEMENTS: usize = 8;

impl Summary {
    pub fn from_sorted(sorted: impl ExactSizeIterator<Item = Point>) -> Self {
        let mut points: Vec<Point> = Vec::with_capacity(sorted.len());
        for point in sorted {
            match points.last_mut() {
                Some(last) if last.value == point.value => last.weight += point.weight,
                _ => points.push(point),
            }
        }
        Self { points }
    }

    /// The summary of both distributions, with no new error.
    #[inline(never)]
    pub fn merge(&self, other: &Self) -> Self {
        let (ours, theirs) = (&self.points[..], &other.points[..]);
        let mut points = Vec::with_capacity(ours.len() + theirs.len());
        let (mut i, mut j) = (0, 0);
        while let (Some(a), Some(b)) = (ours.get(i), theirs.get(j)) {
            // Which list comes next is a coin toss, so choose by arithmetic and not by a branch.
            let (take_a, take_b) = (u8::from(a.value <= b.value), u8::from(b.value <= a.value));
            let weight = a.weight * f64::from(take_a) + b.weight * f64::from(take_b);
            let value = f32::from_bits([b.value.to_bits(), a.value.to_bits()][usize::from(take_a)]);
            points.push(Point { value, weight });
            i += usize::from(take_a);
            j += usize::from(take_b);
        }
        points.extend_from_slice(&ours[i..]);
        points.extend_from_slice(&theirs[j..]);
        Self { points }
    }

    /// Keeps at most `limit` points, and moves no rank by more than `1 / (2 * limit)` of the total.
    #[inline(never)]
    pub fn thin(self, limit: usize) -> Self {
        if self.points.len() <= limit {
            return self;
        }
        let step = self.step(limit);
        let mut points = Vec::with_capacity(limit);
        let mut owed = step / 2.0;
        for point in self.points {
            if point.weight >= step {
                points.push(point);
                continue;
            }
            owed += point.weight;
            if owed >= step {
                owed -= step;
                points.push(Point { value: point.value, weight: step });
            }
        }
        Self { points }
    }

    /// The weight of each of `parts` equal shares, where a point heavier than that counts as one
    /// share. A column that is mostly zeros thus keeps its detail among the other values.
    pub fn step(&self, parts: usize) -> f64 {
        let mut step = f64::INFINITY;
        let mut heavy_before = usize::MAX;
        for _ in 0..STEP_REFINEMENTS {
            let light = self.points.iter().filter(|point| point.weight < step);
            let (count, weight) =
                light.fold((0, 0.0), |(n, sum), point| (n + 1, sum + point.weight));
            let heavy = self.points.len() - count;
            if heavy == heavy_before || heavy >= parts {
                break;
            }
            (step, heavy_before) = (weight / (parts - heavy) as f64, heavy);
        }
        step
    }
}
