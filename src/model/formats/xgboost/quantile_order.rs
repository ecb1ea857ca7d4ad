//! XGBoost takes quantiles only in ascending order. A file has its outputs so, and an attribute
//! holds the order that the user asked for.

use std::borrow::Cow;

use crate::model::{Booster, Model};
use crate::objective::{ObjectiveSpec, ascending_places};

const ATTRIBUTE: &str = "wasmboost_quantile_alpha";

/// The model as its file holds it.
pub fn ascending(model: &Model) -> Cow<'_, Model> {
    let (ObjectiveSpec::Quantile { alphas }, Some((_, mut settings))) =
        (&model.objective, model.objective.file_block())
    else {
        return Cow::Borrowed(model);
    };
    if alphas.is_sorted() || alphas.len() != model.outputs() {
        return Cow::Borrowed(model);
    }
    let mut sorted = model.clone();
    reorder(&mut sorted, &ascending_places(alphas));
    sorted.carried.attributes.push((ATTRIBUTE.into(), settings.remove(0).1));
    Cow::Owned(sorted)
}

/// Undoes [`ascending`], unless XGBoost has since trained the model for other quantiles.
pub fn restore(model: &mut Model) {
    let attributes = &mut model.carried.attributes;
    let Some(at) = attributes.iter().position(|(key, _)| key == ATTRIBUTE) else { return };
    let mut asked = model.objective.clone();
    asked.set("quantile_alpha", &attributes.remove(at).1);
    let ObjectiveSpec::Quantile { alphas } = asked else { return };
    let places = ascending_places(&alphas);
    let sorted = Vec::from_iter(places.iter().map(|&place| alphas[place]));
    if model.objective.alphas() == Some(&sorted) && sorted.len() == model.outputs() {
        reorder(model, &inverse(&places));
    }
}

/// `sources` has the old place of each output.
fn reorder(model: &mut Model, sources: &[usize]) {
    let reorder_rows = |values: &mut [f32]| {
        for row in values.chunks_exact_mut(sources.len()) {
            let moved = Vec::from_iter(sources.iter().map(|&source| row[source]));
            row.copy_from_slice(&moved);
        }
    };
    if let ObjectiveSpec::Quantile { alphas } = &mut model.objective {
        reorder_rows(alphas);
    }
    match &mut model.booster {
        // Its outputs share the first intercept.
        Booster::Linear { weights, .. } => return reorder_rows(weights),
        Booster::VectorLeaves(trees) => {
            for vectors in trees {
                reorder_rows(&mut vectors.values);
                reorder_rows(&mut vectors.base_weights);
            }
        }
        Booster::Trees => {
            let places = inverse(sources);
            model
                .ensemble
                .tree_outputs
                .iter_mut()
                .for_each(|output| *output = places[*output as usize] as u32);
        }
    }
    reorder_rows(&mut model.base_score);
}

fn inverse(order: &[usize]) -> Vec<usize> {
    let mut inverse = vec![0; order.len()];
    order.iter().enumerate().for_each(|(at, &place)| inverse[place] = at);
    inverse
}
