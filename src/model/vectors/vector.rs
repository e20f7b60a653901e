//! Arithmetic on vectors. Only a vector's direction matters, so it is stored as bytes with no
//! scale.

/// Converts a vector to bytes, scaled so that its largest component is ±127.
pub fn quantise(vector: &[f32]) -> Vec<i8> {
    let scale =
        127.0 / vector.iter().fold(f32::MIN_POSITIVE, |largest, part| largest.max(part.abs()));
    vector.iter().map(|part| (part * scale).round() as i8).collect()
}

/// Scales a vector to length 1. A zero vector stays zero.
pub fn unit(mut vector: Vec<f32>) -> Vec<f32> {
    let length = vector.iter().map(|part| part * part).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
    vector.iter_mut().for_each(|part| *part /= length);
    vector
}

/// Turns a quantised vector into one of length 1.
pub fn direction(vector: &[i8]) -> Vec<f32> {
    unit(vector.iter().copied().map(f32::from).collect())
}

/// Adds `weight` times `vector` to `sum`. An empty `sum` counts as zero.
pub fn add(sum: &mut Vec<f32>, vector: &[f32], weight: f32) {
    sum.resize(vector.len(), 0.0);
    sum.iter_mut().zip(vector).for_each(|(sum, part)| *sum += weight * part);
}

/// Returns the dot product. Integers add up alike in any order, so every processor gives the same
/// result.
pub fn dot(a: &[i8], b: &[i8]) -> f32 {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn wide(a: &[i8], b: &[i8]) -> f32 {
            plain_dot(a, b)
        }
        // SAFETY: the processor has just been found to support AVX2.
        return unsafe { wide(a, b) };
    }
    plain_dot(a, b)
}

#[inline(always)]
fn plain_dot(a: &[i8], b: &[i8]) -> f32 {
    a.iter().zip(b).fold(0_i32, |sum, (a, b)| sum.wrapping_add(i32::from(*a) * i32::from(*b)))
        as f32
}

/// Returns the Euclidean length, or 1 for a zero vector so that it can be divided by.
pub fn length(vector: &[i8]) -> f32 {
    dot(vector, vector).sqrt().max(1.0)
}

/// Returns the cosine similarity, or `None` for vectors of different sizes, which cannot come from
/// one model.
pub fn cosine(a: &[i8], b: &[i8]) -> Option<f32> {
    (a.len() == b.len()).then(|| dot(a, b) / (length(a) * length(b)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_keep_the_angle() {
        let (a, b) = (quantise(&[0.003, 0.004, 0.0]), quantise(&[40.0, 30.0, 0.0]));
        assert_eq!(a, [95, 127, 0]);
        assert!((cosine(&a, &b).unwrap() - 0.96).abs() < 0.002);
        assert_eq!(cosine(&a, &quantise(&[0.0; 3])), Some(0.0));
        assert_eq!(cosine(&a, &[1, 2]), None);
    }
}
