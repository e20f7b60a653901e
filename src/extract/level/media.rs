//! Describes images, sounds, models and fonts. They can be found and referred to, but their
//! contents are never read.

use crate::extract::builder::{Builder, FILE};
use crate::record::{Fields, Key, Kind, path};

/// Makes the file's own record an asset of this sort, such as `image`.
pub fn describe(sort: &str, builder: &mut Builder) {
    let stem = path::stem(builder.path()).to_owned();
    let extension = path::extension(builder.path()).to_uppercase();
    builder.add_key(Key::name(&stem), FILE);
    let record = builder.file();
    record.kind = Kind::Asset;
    record.summary = format!("{extension} {sort}");
    record.fields = Fields::from_iter([("form", sort.into()), ("type", sort.into())]);
}
