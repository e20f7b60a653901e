//! Indexes Unity scenes of two sizes. The time should grow in step with the size, and the memory
//! should stay within a few times the size.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use crate::{Outcome, measure};

const MEGABYTES: [usize; 2] = [50, 200];
const COMMON: &str = "  m_ObjectHideFlags: 0
  m_CorrespondingSourceObject: {fileID: 0}
  m_PrefabInstance: {fileID: 0}
  m_PrefabAsset: {fileID: 0}
";

/// Prints the time and memory for each size.
pub fn compare() -> Outcome<()> {
    let mut seconds_per_megabyte = Vec::new();
    for megabytes in MEGABYTES {
        let project = tempfile::tempdir()?;
        let objects = write(&project.path().join("Big.unity"), megabytes << 20)?;
        let (seconds, peak) = measure::cold_index(project.path())?;
        let memory = peak.map(|peak| {
            format!(", {peak} MB, {:.2} times its size", peak as f64 / megabytes as f64)
        });
        println!("{megabytes} MB, {objects} objects: {seconds:.2} s{}", memory.unwrap_or_default());
        seconds_per_megabyte.push(seconds / megabytes as f64);
    }
    println!(
        "time for a megabyte, large to small: {:.2}",
        seconds_per_megabyte[1] / seconds_per_megabyte[0]
    );
    Ok(())
}

/// Writes a scene of about `bytes`, and gives the number of its objects. The objects come in groups
/// of ten, and each has a transform and a script.
fn write(file: &Path, bytes: usize) -> Outcome<usize> {
    let (mut scene, mut random) =
        (BufWriter::new(File::create(file)?), fastrand::Rng::with_seed(1));
    scene.write_all(b"%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n")?;
    let (mut written, mut count) = (0, 0);
    while written < bytes {
        let (object, transform, script) = (count * 3 + 1, count * 3 + 2, count * 3 + 3);
        let father = if count % 10 == 0 { 0 } else { count / 10 * 30 + 2 };
        let (x, z, health) = (random.f32() * 1000.0, random.f32() * 1000.0, random.u32(..500));
        let text = format!(
            "--- !u!1 &{object}\nGameObject:\n{COMMON}  m_Component:\n  \
             - component: {{fileID: {transform}}}\n  - component: {{fileID: {script}}}\n  \
             m_Layer: 0\n  m_Name: Enemy_{count}\n  m_TagString: Untagged\n  m_IsActive: 1\n\
             --- !u!4 &{transform}\nTransform:\n{COMMON}  m_GameObject: {{fileID: {object}}}\n  \
             m_LocalRotation: {{x: 0, y: 0, z: 0, w: 1}}\n  \
             m_LocalPosition: {{x: {x}, y: 0, z: {z}}}\n  m_LocalScale: {{x: 1, y: 1, z: 1}}\n  \
             m_Children: []\n  m_Father: {{fileID: {father}}}\n--- !u!114 &{script}\n\
             MonoBehaviour:\n{COMMON}  m_GameObject: {{fileID: {object}}}\n  m_Enabled: 1\n  \
             m_Script: {{fileID: 11500000, guid: 30ba82d88df94f47bdd0998ffa0a43f3, type: 3}}\n  \
             health: {health}\n  speed: 1.5\n  home: {{fileID: {father}}}\n"
        );
        scene.write_all(text.as_bytes())?;
        (written, count) = (written + text.len(), count + 1);
    }
    scene.flush()?;
    Ok(count)
}
