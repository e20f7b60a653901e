//! Recognises the components of Unity's own UI packages. Their scripts are not in the project, but
//! have the same GUIDs everywhere.

use super::yaml::Yaml;

/// Each component's class, by the first eight digits of its script's GUID.
const SCRIPTS: [(&str, &str); 28] = [
    ("4e29b1a8", "Button"),
    ("fe87c0e1", "Image"),
    ("5f7201a1", "Text"),
    ("1344c3c8", "RawImage"),
    ("9085046f", "Toggle"),
    ("67db9e8f", "Slider"),
    ("d199490a", "InputField"),
    ("0d0b652f", "Dropdown"),
    ("1aa08ab6", "ScrollRect"),
    ("2a4db7a1", "Scrollbar"),
    ("31a19414", "Mask"),
    ("3312d773", "RectMask2D"),
    ("0cd44c10", "CanvasScaler"),
    ("dc42784c", "GraphicRaycaster"),
    ("76c392e4", "EventSystem"),
    ("4f231c4f", "StandaloneInputModule"),
    ("d0b148fe", "EventTrigger"),
    ("30649d3a", "HorizontalLayoutGroup"),
    ("59f81469", "VerticalLayoutGroup"),
    ("8a869552", "GridLayoutGroup"),
    ("3245ec92", "ContentSizeFitter"),
    ("306cc8c2", "LayoutElement"),
    ("e19747de", "Outline"),
    ("cfabb044", "Shadow"),
    ("f4688fdb", "TextMeshProUGUI"),
    ("9541d86e", "TextMeshPro"),
    ("2da0c512", "TMP_InputField"),
    ("7b743370", "TMP_Dropdown"),
];

/// In older versions all UI components share the GUID of one of these libraries, and only their
/// fields tell them apart.
const LIBRARIES: [&str; 2] = ["f5f67c52", "f70555f1"];
const FIELDS: [(&str, &str); 7] = [
    ("m_OnClick", "Button"),
    ("m_FontData", "Text"),
    ("m_FillMethod", "Image"),
    ("m_IsOn", "Toggle"),
    ("m_WholeNumbers", "Slider"),
    ("m_CharacterLimit", "InputField"),
    ("m_Delegates", "EventTrigger"),
];

/// The class of the component `body` whose script has this GUID, if it is one of Unity's UI
/// components.
pub fn class_of(guid: &str, body: &Yaml<'_>) -> Option<&'static str> {
    let start = guid.get(..8)?;
    let by_field = || {
        FIELDS.iter().find(|(field, _)| LIBRARIES.contains(&start) && body.entry(field).is_some())
    };
    SCRIPTS.iter().find(|(known, _)| *known == start).or_else(by_field).map(|(_, class)| *class)
}
