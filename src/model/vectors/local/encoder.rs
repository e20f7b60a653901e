//! A BERT encoder with mean pooling, for many inputs of a few tokens each.
//!
//! The tokens of all inputs are the rows of one matrix, with no padding. Only attention has to tell
//! the inputs apart.

use std::ops::Range;
use std::path::Path;

use serde::Deserialize;

use super::weights::{Tensor, Weights};
use super::{CONFIG_FILE, WEIGHTS_FILE};
use crate::model::vectors::{Result, VectorError, vector};

/// A loaded BERT model.
pub struct Encoder {
    config: Config,
    weights: Weights,
    /// The embedding tables for tokens, positions and token types.
    tables: [Tensor; 3],
    norm: Affine,
    layers: Vec<Layer>,
}

#[derive(Deserialize)]
struct Config {
    model_type: String,
    hidden_act: String,
    hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    max_position_embeddings: usize,
    type_vocab_size: usize,
    vocab_size: usize,
    layer_norm_eps: f32,
}

struct Affine {
    weight: Tensor,
    bias: Tensor,
}

struct Layer {
    /// The projections for queries, keys and values.
    attention: [Affine; 3],
    merge: Affine,
    merge_norm: Affine,
    widen: Affine,
    narrow: Affine,
    narrow_norm: Affine,
}

impl Encoder {
    /// Opens the model in `dir`, and checks its tensors against its config.
    pub fn open(dir: &Path) -> Result<Encoder> {
        let path = dir.join(CONFIG_FILE);
        let text = std::fs::read(&path).map_err(|cause| VectorError::model(&path, cause))?;
        let config: Config =
            serde_json::from_slice(&text).map_err(|cause| VectorError::model(&path, cause))?;
        let (width, inner) = (config.hidden_size, config.intermediate_size);
        let is_sound = width.min(inner).min(config.type_vocab_size) > 0
            && width.is_multiple_of(config.num_attention_heads);
        if config.model_type != "bert" || config.hidden_act != "gelu" || !is_sound {
            return Err(VectorError::model(&path, "it does not describe a BERT model with GELU"));
        }
        let weights = Weights::open(&dir.join(WEIGHTS_FILE))?;
        let affine = |name: &str, shape: &[usize]| {
            let weight = weights.tensor(&format!("{name}.weight"), shape)?;
            Ok(Affine { weight, bias: weights.tensor(&format!("{name}.bias"), &shape[..1])? })
        };
        let layer = |index: usize| {
            let part = |name: &str, shape: &[usize]| {
                affine(&format!("encoder.layer.{index}.{name}"), shape)
            };
            let square = |name: &str| part(&format!("attention.{name}"), &[width, width]);
            Ok(Layer {
                attention: [square("self.query")?, square("self.key")?, square("self.value")?],
                merge: square("output.dense")?,
                merge_norm: part("attention.output.LayerNorm", &[width])?,
                widen: part("intermediate.dense", &[inner, width])?,
                narrow: part("output.dense", &[width, inner])?,
                narrow_norm: part("output.LayerNorm", &[width])?,
            })
        };
        let table = |name: &str, rows: usize| {
            weights.tensor(&format!("embeddings.{name}_embeddings.weight"), &[rows, width])
        };
        let tables = [
            table("word", config.vocab_size)?,
            table("position", config.max_position_embeddings)?,
            table("token_type", config.type_vocab_size)?,
        ];
        let layers = (0..config.num_hidden_layers).map(layer).collect::<Result<_>>()?;
        Ok(Encoder {
            norm: affine("embeddings.LayerNorm", &[width])?,
            tables,
            layers,
            weights,
            config,
        })
    }

    /// Whether an input is short enough and holds only known token ids.
    pub fn accepts(&self, tokens: &[u32]) -> bool {
        tokens.len() <= self.config.max_position_embeddings
            && tokens.iter().all(|id| (*id as usize) < self.config.vocab_size)
    }

    /// Returns the mean of each input's last hidden states. Every input must pass
    /// [`Encoder::accepts`].
    pub fn encode(&self, inputs: &[&[u32]]) -> Vec<Vec<f32>> {
        let width = self.config.hidden_size;
        let [tokens, positions, types] =
            self.tables.each_ref().map(|table| self.weights.floats(table));
        let (mut states, mut spans) = (Vec::new(), Vec::new());
        for input in inputs {
            let start = states.len();
            for (id, position) in input.iter().zip(positions.chunks(width)) {
                let token = &tokens[*id as usize * width..][..width];
                states.extend(
                    token
                        .iter()
                        .zip(position)
                        .zip(types)
                        .map(|((token, position), kind)| token + position + kind),
                );
            }
            spans.push(start..states.len());
        }
        self.normalise(&mut states, &self.norm);
        for layer in &self.layers {
            let projected = layer.attention.each_ref().map(|affine| self.project(&states, affine));
            self.add_projection(&mut states, &self.attend(&projected, &spans), &layer.merge);
            self.normalise(&mut states, &layer.merge_norm);
            let mut wide = self.project(&states, &layer.widen);
            wide.iter_mut().for_each(|value| *value = gelu(*value));
            self.add_projection(&mut states, &wide, &layer.narrow);
            self.normalise(&mut states, &layer.narrow_norm);
        }
        let mean = |span: Range<usize>| {
            let (mut mean, share) = (Vec::new(), width as f32 / span.len() as f32);
            states[span].chunks(width).for_each(|row| vector::add(&mut mean, row, share));
            mean
        };
        spans.into_iter().map(mean).collect()
    }

    fn attend(&self, [queries, keys, values]: &[Vec<f32>; 3], spans: &[Range<usize>]) -> Vec<f32> {
        let width = self.config.hidden_size;
        let head_width = width / self.config.num_attention_heads;
        let (mut mixed, mut shares) = (vec![0.0; queries.len()], Vec::new());
        for span in spans {
            for at in span.clone().step_by(head_width) {
                // These are the ranges of the same attention head in each token of this input.
                let peers = (span.start + at % width..span.end)
                    .step_by(width)
                    .map(|peer| peer..peer + head_width);
                let query = &queries[at..at + head_width];
                shares.clear();
                shares.extend(
                    peers.clone().map(|peer| dot(query, &keys[peer]) / (head_width as f32).sqrt()),
                );
                let highest = shares.iter().copied().fold(f32::MIN, f32::max);
                shares.iter_mut().for_each(|share| *share = (*share - highest).exp());
                let total: f32 = shares.iter().sum();
                for (peer, share) in peers.zip(shares.iter().map(|share| share / total)) {
                    mixed[at..at + head_width]
                        .iter_mut()
                        .zip(&values[peer])
                        .for_each(|(sum, value)| *sum += share * value);
                }
            }
        }
        mixed
    }

    fn project(&self, input: &[f32], affine: &Affine) -> Vec<f32> {
        let rows = input.len() / self.config.hidden_size;
        let mut output = vec![0.0; rows * self.weights.floats(&affine.bias).len()];
        self.add_projection(&mut output, input, affine);
        output
    }

    /// `output += input · weightᵀ + bias`
    fn add_projection(&self, output: &mut [f32], input: &[f32], affine: &Affine) {
        let (weight, bias) =
            (self.weights.floats(&affine.weight), self.weights.floats(&affine.bias));
        let (rows, depth, columns) =
            (output.len() / bias.len(), weight.len() / bias.len(), bias.len());
        assert_eq!(input.len(), rows * depth);
        output
            .chunks_mut(columns)
            .for_each(|row| row.iter_mut().zip(bias).for_each(|(value, bias)| *value += bias));
        let (a, b, c) = (input.as_ptr(), weight.as_ptr(), output.as_mut_ptr());
        let (deep, wide) = (depth as isize, columns as isize);
        // SAFETY: the sizes come from the slices' own lengths, and the strides are those of dense
        // matrices.
        unsafe {
            matrixmultiply::sgemm(
                rows, depth, columns, 1.0, a, deep, 1, b, 1, deep, 1.0, c, wide, 1,
            )
        }
    }

    fn normalise(&self, states: &mut [f32], affine: &Affine) {
        let (weight, bias) =
            (self.weights.floats(&affine.weight), self.weights.floats(&affine.bias));
        for row in states.chunks_mut(weight.len()) {
            let mean = row.iter().sum::<f32>() / row.len() as f32;
            row.iter_mut().for_each(|value| *value -= mean);
            let scale =
                (dot(row, row) / row.len() as f32 + self.config.layer_norm_eps).sqrt().recip();
            row.iter_mut()
                .zip(weight)
                .zip(bias)
                .for_each(|((value, weight), bias)| *value = *value * scale * weight + bias);
        }
    }
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Computes GELU with the erf of Abramowitz and Stegun, 7.1.28, which has no exponential and so can
/// be vectorised.
fn gelu(x: f32) -> f32 {
    let z = x.abs() * std::f32::consts::FRAC_1_SQRT_2;
    let high = 0.000_152_014_3 + z * (0.000_276_567_2 + z * 0.000_043_063_8);
    let sum = 1.0 + z * (0.070_523_08 + z * (0.042_282_01 + z * (0.009_270_527 + z * high)));
    let fourth = (sum * sum) * (sum * sum);
    let erf = 1.0 - ((fourth * fourth) * (fourth * fourth)).recip();
    0.5 * (x + x.abs() * erf)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gelu_is_x_times_the_normal_distribution() {
        for (x, expected) in [
            (0.0, 0.0),
            (1.0, 0.841_345),
            (-1.0, -0.158_655),
            (2.5, 2.484_476),
            (-90.0, 0.0),
            (90.0, 90.0),
        ] {
            assert!((gelu(x) - expected).abs() < 1e-5, "{x}");
        }
    }
}
