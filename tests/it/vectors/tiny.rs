//! A model of a few words in the real format. Its layer passes everything through, so a word's
//! vector is its topic.

use std::path::Path;

use serde_json::{Map, json};

const WIDTH: usize = 16;

pub type Topics = [[&'static str; 3]; 4];

pub const TOPICS: Topics = [
    ["lantern", "torch", "灯笼"],
    ["river", "creek", "河流"],
    ["bread", "loaf", "面包"],
    ["horse", "steed", "骏马"],
];

pub fn write(dir: &Path, topics: Topics) {
    std::fs::create_dir_all(dir).unwrap();
    files(topics)
        .into_iter()
        .for_each(|(name, bytes)| std::fs::write(dir.join(name), bytes).unwrap());
}

pub fn files(topics: Topics) -> [(&'static str, Vec<u8>); 3] {
    let mut vocabulary =
        vec![("<s>".to_owned(), 0.0), ("</s>".to_owned(), 0.0), ("▁".to_owned(), -3.0)];
    let mut table = vec![0.0; vocabulary.len() * WIDTH];
    for (topic, words) in topics.into_iter().enumerate() {
        for word in words {
            vocabulary
                .push((if word.is_ascii() { format!("▁{word}") } else { word.to_owned() }, -12.0));
            table.extend((0..WIDTH).map(|part| f32::from(part == topic)));
        }
    }
    let config = json!({
        "model_type": "bert", "hidden_act": "gelu", "hidden_size": WIDTH, "intermediate_size": WIDTH,
        "num_attention_heads": 2, "num_hidden_layers": 1, "max_position_embeddings": WIDTH, "type_vocab_size": WIDTH,
        "vocab_size": vocabulary.len(), "layer_norm_eps": 1e-6,
    });
    [
        ("config.json", config.to_string().into_bytes()),
        (
            "tokenizer.json",
            json!({ "model": { "type": "Unigram", "vocab": vocabulary } }).to_string().into_bytes(),
        ),
        ("model.safetensors", weights(table)),
    ]
}

fn weights(table: Vec<f32>) -> Vec<u8> {
    let (mut header, mut data) = (Map::new(), Vec::new());
    let mut add = |name: String, shape: &[usize], values: &[f32]| {
        let start = data.len();
        data.extend(values.iter().flat_map(|value| value.to_le_bytes()));
        header.insert(
            name,
            json!({ "dtype": "F32", "shape": shape, "data_offsets": [start, data.len()] }),
        );
    };
    add("embeddings.word_embeddings.weight".into(), &[table.len() / WIDTH, WIDTH], &table);
    let in_layer = |name: &str| format!("encoder.layer.0.{name}");
    let dense = ["self.query", "self.key", "self.value", "output.dense"]
        .map(|name| format!("attention.{name}"));
    let dense = dense
        .iter()
        .map(String::as_str)
        .chain(["intermediate.dense", "output.dense"])
        .map(in_layer);
    for name in
        dense.chain(["position", "token_type"].map(|name| format!("embeddings.{name}_embeddings")))
    {
        add(format!("{name}.weight"), &[WIDTH, WIDTH], &[0.0; WIDTH * WIDTH]);
        add(format!("{name}.bias"), &[WIDTH], &[0.0; WIDTH]);
    }
    for name in ["embeddings".into(), in_layer("attention.output"), in_layer("output")] {
        add(format!("{name}.LayerNorm.weight"), &[WIDTH], &[1.0; WIDTH]);
        add(format!("{name}.LayerNorm.bias"), &[WIDTH], &[0.0; WIDTH]);
    }
    let mut header = serde_json::to_vec(&header).unwrap();
    header.resize(header.len().next_multiple_of(8), b' ');
    [&(header.len() as u64).to_le_bytes()[..], &header, &data].concat()
}
