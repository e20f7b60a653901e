//! Positions, sizes and rotations, in the one form that all engines' values are converted to.

use super::map;
use crate::record::Value;

/// The vector `{x, y, z, w}`, with as many axes as there are numbers.
pub fn vector(numbers: &[f64]) -> Value {
    map(["x", "y", "z", "w"].into_iter().zip(numbers.iter().copied().map(Value::from)))
}

/// The size `{width, height}`.
pub fn size(width: f64, height: f64) -> Value {
    map([("width", width.into()), ("height", height.into())])
}

/// The quaternion for Unreal's angles in degrees. Returns `None` if there is no rotation.
pub fn rotation_of_angles(pitch: f64, yaw: f64, roll: f64) -> Option<Value> {
    let [(sp, cp), (sy, cy), (sr, cr)] =
        [pitch, yaw, roll].map(|angle| (angle.to_radians() / 2.0).sin_cos());
    rotation([
        cr * sp * sy - sr * cp * cy,
        -cr * sp * cy - sr * cp * sy,
        cr * cp * sy - sr * sp * cy,
        cr * cp * cy + sr * sp * sy,
    ])
}

/// The rotation and the scale of a matrix that is given row by row. Each is `None` if it is the
/// identity.
pub fn basis_parts(rows: &[f64; 9]) -> (Option<Value>, Option<Value>) {
    let scale = [0, 1, 2]
        .map(|column| (0..3).map(|row| rows[row * 3 + column].powi(2)).sum::<f64>().sqrt());
    let at =
        |row: usize, column: usize| rows[row * 3 + column] / scale[column].max(f64::MIN_POSITIVE);
    let x = at(2, 1) - at(1, 2);
    let y = at(0, 2) - at(2, 0);
    let z = at(1, 0) - at(0, 1);
    let xy = at(0, 1) + at(1, 0);
    let xz = at(0, 2) + at(2, 0);
    let yz = at(1, 2) + at(2, 1);
    let square =
        |signs: [f64; 3]| 1.0 + (0..3).map(|axis| signs[axis] * at(axis, axis)).sum::<f64>();
    // Each row is the quaternion times four times one of its parts. The row of the largest part
    // loses least to rounding.
    let multiples = [
        [square([1.0, -1.0, -1.0]), xy, xz, x],
        [xy, square([-1.0, 1.0, -1.0]), yz, y],
        [xz, yz, square([-1.0, -1.0, 1.0]), z],
        [x, y, z, square([1.0; 3])],
    ];
    let best = (0..4).max_by(|a, b| multiples[*a][*a].total_cmp(&multiples[*b][*b])).unwrap_or(3);
    let length = multiples[best].iter().map(|part| part * part).sum::<f64>().sqrt();
    let scale = scale.map(rounded);
    (
        rotation(multiples[best].map(|part| part / length)),
        (scale != [1.0; 3]).then(|| vector(&scale)),
    )
}

fn rotation(quaternion: [f64; 4]) -> Option<Value> {
    let quaternion = quaternion.map(rounded);
    quaternion[..3].iter().any(|part| part.abs() > 0.0).then(|| vector(&quaternion))
}

fn rounded(number: f64) -> f64 {
    (number * 1e5).round() / 1e5
}
