//! Records as BSON, decoded only when they are wanted.

use std::ops::Range;

use super::{Result, damaged, unwritable};
use crate::record::Record;

/// BSON documents laid end to end.
#[derive(Default)]
pub struct Documents {
    bytes: Vec<u8>,
    spans: Vec<Range<usize>>,
}

impl Documents {
    /// Encodes records, for callers that have them decoded already.
    pub fn of(records: &[Record]) -> Result<Documents> {
        let mut documents = Documents::default();
        documents.append(&Documents::encode(records)?)?;
        Ok(documents)
    }

    /// Serializes records as consecutive BSON documents.
    pub fn encode(records: &[Record]) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        for record in records {
            bson::ser::serialize_to_buffer(record, &mut bytes).map_err(unwritable)?;
        }
        Ok(bytes)
    }

    /// Adds consecutive BSON documents, checking only their lengths.
    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        let mut at = self.bytes.len();
        self.bytes.extend_from_slice(bytes);
        while at < self.bytes.len() {
            let length =
                self.bytes[at..].first_chunk().map(|length| u32::from_le_bytes(*length) as usize);
            let length = length.filter(|length| (5..=self.bytes.len() - at).contains(length));
            let end = at + length.ok_or_else(|| damaged("a record is cut off"))?;
            self.spans.push(at..end);
            at = end;
        }
        Ok(())
    }

    /// The encoded records. A text in any of them stands here as it is.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Decodes the record at `index`.
    pub fn decode(&self, index: usize) -> Result<Record> {
        let span = self.spans.get(index).ok_or_else(|| damaged("a record is missing"))?;
        bson::deserialize_from_slice(&self.bytes[span.clone()]).map_err(damaged)
    }

    /// Decodes all records, in order.
    pub fn decode_all(&self) -> Result<Vec<Record>> {
        (0..self.spans.len()).map(|index| self.decode(index)).collect()
    }
}
