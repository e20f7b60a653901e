//! Stores documents of any size. A document that the server would refuse is stored as a stub, with
//! its bytes in `overflow`.

use std::ops::Range;

use bson::spec::BinarySubtype;
use bson::{Binary, Document, RawBsonRef, RawDocument, RawDocumentBuf, doc, rawdoc};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::layout::OVERFLOW;
use crate::store::mongo_client::{Find, Mongo};
use crate::store::{Result, damaged, unwritable};

/// The server accepts 16 MB and 100 levels of nesting, and a reply or a pipeline adds a little to a
/// document.
const MAX_BYTES: usize = 8 << 20;
const MAX_DEPTH: usize = 90;
const STUB_TEXT_BYTES: usize = 1000;

/// Documents on their way to the server, each with its collection.
pub type Outgoing = Vec<(&'static str, RawDocumentBuf)>;

/// Adds one document: the fields of `header`, which has `_id` and `workspace`, and then those of
/// `body`.
pub fn add(
    outgoing: &mut Outgoing,
    collection: &'static str,
    header: RawDocumentBuf,
    body: &impl Serialize,
) -> Result<()> {
    let mut bytes = header.into_bytes();
    bytes.pop();
    let start = bytes.len();
    bson::ser::serialize_to_buffer(body, &mut bytes).map_err(unwritable)?;
    bytes.drain(start..start + 4);
    let length = i32::try_from(bytes.len()).map_err(unwritable)?;
    bytes[..4].copy_from_slice(&length.to_le_bytes());
    let document = RawDocumentBuf::from_bytes(bytes).map_err(unwritable)?;
    if document.as_bytes().len() <= MAX_BYTES && !is_deeper(&document, MAX_DEPTH) {
        outgoing.push((collection, document));
        return Ok(());
    }
    let (owner, workspace) = (
        document.get_i64("_id").map_err(unwritable)?,
        document.get_str("workspace").map_err(unwritable)?,
    );
    for (bytes, part) in document.as_bytes().chunks(MAX_BYTES).zip(0..) {
        let bytes = Binary { subtype: BinarySubtype::Generic, bytes: bytes.to_vec() };
        let id = rawdoc! { "owner": owner, "of": collection, "part": part };
        outgoing.push((OVERFLOW, rawdoc! { "_id": id, "workspace": workspace, "bytes": bytes }));
    }
    outgoing.push((collection, stub(&document)));
    Ok(())
}

/// Finds documents in order of id, and restores those that were stored as stubs.
pub fn read(mongo: &Mongo, collection: &str, filter: Document) -> Result<Vec<RawDocumentBuf>> {
    let mut found = mongo.find(collection, Find::in_order(filter))?;
    for document in found.iter_mut().filter(|document| is_stub(document)) {
        let owner = document.get_i64("_id").map_err(damaged)?;
        let mut filter = overflow_of(owner..owner + 1);
        filter.insert("_id.of", collection);
        let mut bytes = Vec::new();
        for part in mongo.find(OVERFLOW, Find::in_order(filter))? {
            bytes.extend(part.get_binary("bytes").map_err(damaged)?.bytes);
        }
        *document = RawDocumentBuf::from_bytes(bytes).map_err(damaged)?;
    }
    Ok(found)
}

/// Returns the range of document ids that belong to one write.
pub fn ids_of(write: i64) -> Range<i64> {
    write << 32..(write + 1) << 32
}

/// Returns a filter for a range of ids.
pub fn among(ids: Range<i64>) -> Document {
    doc! { "_id": { "$gte": ids.start, "$lt": ids.end } }
}

/// Returns a filter for the overflow of the documents with these ids.
pub fn overflow_of(owners: Range<i64>) -> Document {
    doc! { "_id": { "$gte": { "owner": owners.start }, "$lt": { "owner": owners.end } } }
}

/// Deserializes a stored document.
pub fn decode<T: DeserializeOwned>(document: &RawDocument) -> Result<T> {
    bson::deserialize_from_slice(document.as_bytes()).map_err(damaged)
}

/// Returns a document's scalar fields, with long strings cut.
fn stub(document: &RawDocument) -> RawDocumentBuf {
    let mut stub = RawDocumentBuf::new();
    for (name, value) in document.iter().flatten() {
        match value {
            RawBsonRef::Document(_) | RawBsonRef::Array(_) => {}
            RawBsonRef::String(text) => {
                stub.append(name, &text[..text.floor_char_boundary(STUB_TEXT_BYTES)])
            }
            other => stub.append(name, other),
        }
    }
    stub.append(bson::raw::cstr!("overflow"), true);
    stub
}

fn is_stub(document: &RawDocument) -> bool {
    // The first test spares most documents a walk through their fields.
    memchr::memmem::find(document.as_bytes(), b"\x08overflow\0\x01").is_some()
        && document.get_bool("overflow").is_ok()
}

fn is_deeper(document: &RawDocument, levels: usize) -> bool {
    // Each level takes a type, a name, a length and an end.
    let could_be = document.as_bytes().len() >= levels * 7;
    let is_inner_deeper = |(_, value): (_, RawBsonRef<'_>)| match value {
        RawBsonRef::Document(inner) => is_deeper(inner, levels - 1),
        RawBsonRef::Array(inner) => RawDocument::from_bytes(inner.as_bytes())
            .is_ok_and(|inner| is_deeper(inner, levels - 1)),
        _ => false,
    };
    levels == 0 || could_be && document.iter().flatten().any(is_inner_deeper)
}
