//! What must hold of any model that a file loads as. The property tests and the fuzzer share it.

use super::formats::onnx;
use super::{Format, Importance, Model, Output, Scorer};
use crate::table::{Matrix, TypedRows};

/// Keeps a run quick: a few bytes can declare a million columns.
const MOST_VALUES: usize = 4096;

/// Uses the model in every way, and panics if saving it loses anything.
pub fn exercise(model: &Model) {
    let columns = model.input().columns.len();
    if (columns.max(model.schema.columns.len()) + 1) * model.outputs() > MOST_VALUES {
        return;
    }
    let cells = [0.0, f32::NAN, 1.0, -1.0, 3e38].into_iter().cycle().take(3 * columns);
    let mut matrix = Matrix::dense(3, columns, cells.collect());
    if let Some(preparation) = &model.preparation {
        let typed = TypedRows { features: matrix, ..TypedRows::default() };
        matrix = preparation.apply(&typed).expect("three rows fit in memory").features;
    }
    model.intervals.iter().for_each(|it| _ = it.bounds(0.8));
    let answers = [Output::Value, Output::ClassProbabilities, Output::Class(None), Output::Spread];
    for output in
        answers.into_iter().chain([Output::Leaf, Output::Contributions, Output::Interactions])
    {
        let scorer = Scorer::new(model, output, None).ok();
        if let Some(scorer) = scorer.filter(|scorer| scorer.width() <= MOST_VALUES) {
            let mut values = vec![0.0; 3 * scorer.width()];
            scorer.score(&matrix, 0..3, None, &mut values).expect("a model scores its own columns");
        }
    }
    assert!(model.importance(Importance::Gain).is_ok() || model.ensemble.trees.is_empty());
    (0..model.ensemble.trees.len()).for_each(|tree| drop(model.flat_tree(tree)));
    for opset in [1, 5] {
        onnx::export(model, opset).expect("every model has an ONNX form");
    }
    for format in [Format::Ubjson, Format::Json] {
        let bytes = model.save(format);
        let again = Model::load(&bytes).expect("a saved model loads");
        assert!(again.save(format) == bytes, "saving again changes the bytes");
    }
}
