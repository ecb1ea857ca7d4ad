//! `gradient_booster`: gbtree, DART or gblinear.

use super::{MAX_INDEX, parameter, tree};
use crate::bail;
use crate::error::{Error, Result};
use crate::model::formats::document::{Field, Object, Value};
use crate::model::{Booster, Model};

/// Fills in the ensemble and the booster, and returns the category recoder, which lives here.
pub fn read<'a>(field: Field<'a>, model: &mut Model) -> Result<Option<Field<'a>>> {
    let body = match field.get("name")?.text()? {
        "gbtree" => field.get("model")?,
        "dart" => field.get("gbtree")?.get("model")?,
        "gblinear" => return read_linear(field.get("model")?, model).map(|()| None),
        name => bail!(Unsupported, "The booster \"{name}\" is not supported."),
    };
    read_trees(body, model)?;
    read_rounds(body, model)?;
    // XGBoost 3.4 moves DART's weights into the body.
    if let Some(weights) = field.optional("weight_drop").or(body.optional("weight_drop")) {
        let weights = weights.floats()?;
        if weights.len() > 0 || field.optional("gbtree").is_some() {
            model.ensemble.tree_weights =
                weights.of_length(model.ensemble.trees.len())?.to_finite()?;
        }
    }
    Ok(body.optional("cats"))
}

fn read_linear(body: Field, model: &mut Model) -> Result<()> {
    let length = (model.schema.columns.len() + 1).saturating_mul(model.outputs());
    let weights = body.get("weights")?.floats()?.of_length(length)?.to_finite()?;
    let rounds = body.optional("boosted_rounds").map_or(Ok(1), |count| count.count(MAX_INDEX))?;
    model.booster = Booster::Linear { weights, rounds };
    Ok(())
}

fn read_trees(body: Field, model: &mut Model) -> Result<()> {
    let count = body.get("gbtree_model_param")?.get("num_trees")?.count(MAX_INDEX)?;
    let (trees, tree_info) = (body.get("trees")?, body.get("tree_info")?);
    trees.expect_length(trees.items()?.len(), count)?;
    let outputs = tree_info.integers()?.of_length(count)?;
    let mut all_vectors = Vec::new();
    for (index, field) in trees.items()?.enumerate() {
        model.ensemble.tree_outputs.push(outputs.index(index, model.outputs())? as u32);
        match tree::read(field, model) {
            Ok(None) => {}
            Ok(Some(vectors)) => all_vectors.push(vectors),
            Err(fault) => {
                return Err(Error::new(fault.code, format_args!("{fault} See tree {index}.")));
            }
        }
    }
    match all_vectors.len() {
        0 => {}
        length if length == count => model.booster = Booster::VectorLeaves(all_vectors),
        _ => bail!(Unsupported, "The model mixes trees with and without vector leaves."),
    }
    Ok(())
}

fn read_rounds(body: Field, model: &mut Model) -> Result<()> {
    let trees = model.ensemble.trees.len();
    let parallel = body.get("gbtree_model_param")?.optional("num_parallel_tree");
    let parallel = parallel.map_or(Ok(1), |count| count.count(MAX_INDEX))?.max(1);
    model.ensemble.parallel_trees = parallel;
    let ends = &mut model.ensemble.round_ends;
    if let Some(field) = body.optional("iteration_indptr") {
        let (bounds, mut end) = (field.integers()?, 0);
        for round in 1..bounds.len() {
            end = bounds.index(round, trees + 1)?;
            ends.push(end as u32);
        }
        if bounds.len() == 0 || bounds.integer(0) != 0 || end != trees || !ends.is_sorted() {
            return Err(field.invalid(&format!("does not rise from 0 to the {trees} trees")));
        }
    } else {
        // Before XGBoost 2.0, all rounds are the same size.
        let round = parallel.saturating_mul(model.base_score.len());
        if !trees.is_multiple_of(round) {
            return Err(body.get("trees")?.invalid(&format!("is not whole rounds of {round}")));
        }
        ends.extend((1..=trees / round).map(|rounds| (rounds * round) as u32));
    }
    Ok(())
}

pub fn write<'a>(model: &'a Model, recoder: Value<'a>) -> Value<'a> {
    let named =
        |name, body| Object::default().put("model", body).put("name", Value::text(name)).done();
    if let Booster::Linear { weights, rounds } = &model.booster {
        let mut body = Object::default();
        body.put("boosted_rounds", Value::count(*rounds)).put("weights", Value::floats(weights));
        return named("gblinear", body.done());
    }
    let (gbtree, weights) =
        (named("gbtree", write_trees(model, recoder)), &model.ensemble.tree_weights);
    if weights.is_empty() {
        return gbtree;
    }
    Object::default()
        .put("gbtree", gbtree)
        .put("name", Value::text("dart"))
        .put("weight_drop", Value::List(weights.iter().copied().map(Value::Float).collect()))
        .done()
}

fn write_trees<'a>(model: &'a Model, recoder: Value<'a>) -> Value<'a> {
    let ensemble = &model.ensemble;
    let shape = Object::default()
        .put("num_parallel_tree", parameter(ensemble.parallel_trees.max(1)))
        .put("num_trees", parameter(ensemble.trees.len()))
        .done();
    let trees = (0..ensemble.trees.len()).map(|index| tree::write(model, index));
    Object::default()
        .put("cats", recoder)
        .put("gbtree_model_param", shape)
        .put("iteration_indptr", Value::counts(&[&[0], &ensemble.round_ends[..]].concat()))
        .put("tree_info", Value::counts(&ensemble.tree_outputs))
        .put("trees", Value::List(trees.collect()))
        .done()
}
