//! The versions at which the layout of a package changed.

/// The object version. Unreal Engine 5 counts from 1000 and has every change of Unreal Engine 4, so
/// one number serves.
pub type ObjectVersion = i32;

/// The oldest version that the engine itself loads. Projects keep assets that nobody has saved for
/// years.
pub const OLDEST: ObjectVersion = 214;
/// An array's tag names the type of its elements.
pub const ARRAY_ELEMENT_TYPE: ObjectVersion = 282;
/// The summary records the engine's version.
pub const ENGINE_VERSION: ObjectVersion = 336;
/// An export says whether it is loaded for a game in the editor.
pub const EXPORT_EDITOR_GAME_FLAG: ObjectVersion = 365;
/// A localised text is stored as its history.
pub const TEXT_HISTORY: ObjectVersion = 368;
/// The summary locates a table of soft packages.
pub const SOFT_PACKAGES: ObjectVersion = 384;
/// A struct's tag has a GUID.
pub const STRUCT_GUID: ObjectVersion = 441;
/// The summary locates the texts gathered for localisation.
pub const GATHERED_TEXT: ObjectVersion = 459;
/// An export says whether it is an asset.
pub const EXPORT_ASSET_FLAG: ObjectVersion = 485;
/// An array of structs has a tag for its elements.
pub const ARRAY_ELEMENT_TAG: ObjectVersion = 500;
/// A tag may have its property's GUID.
pub const PROPERTY_GUID: ObjectVersion = 503;
/// Each name is followed by its hashes.
pub const NAME_HASHES: ObjectVersion = 504;
/// An export lists what must be loaded before it.
pub const EXPORT_DEPENDENCIES: ObjectVersion = 507;
/// An export names its template.
pub const EXPORT_TEMPLATE: ObjectVersion = 508;
/// The tags of sets and maps name the types of their elements.
pub const SET_AND_MAP_TYPES: ObjectVersion = 509;
/// The summary locates the searchable names.
pub const SEARCHABLE_NAMES: ObjectVersion = 510;
/// An export's size and offset have 64 bits.
pub const LONG_EXPORT_SIZES: ObjectVersion = 511;
/// Soft paths are stored as names instead of strings.
pub const SOFT_PATH_NAMES: ObjectVersion = 514;
/// The summary has a localisation id.
pub const LOCALIZATION_ID: ObjectVersion = 516;
/// The summary has a persistent GUID.
pub const PERSISTENT_GUID: ObjectVersion = 518;
/// An import names its package, and the summary no longer has an owner's GUID.
pub const IMPORT_PACKAGE_NAME: ObjectVersion = 520;
/// The last version of Unreal Engine 4.
pub const NEWEST_UE4: ObjectVersion = 522;
/// The first version of Unreal Engine 5.
pub const OLDEST_UE5: ObjectVersion = 1000;
/// Imports and exports have a flag for optional objects.
pub const OPTIONAL_OBJECTS: ObjectVersion = 1003;
/// Coordinates are doubles instead of floats.
pub const DOUBLE_COORDINATES: ObjectVersion = 1004;
/// An export no longer has a GUID.
pub const NO_EXPORT_GUID: ObjectVersion = 1005;
/// An export says whether it is an inherited instance.
pub const EXPORT_INHERITED_FLAG: ObjectVersion = 1006;
/// A soft path stores its package and its asset as two names.
pub const SPLIT_SOFT_PATHS: ObjectVersion = 1007;
/// Soft paths are indexes into a table.
pub const SOFT_PATH_TABLE: ObjectVersion = 1008;
/// An export says where its properties start and end.
pub const PROPERTY_OFFSETS: ObjectVersion = 1010;
/// Tags and exports have a byte of extension flags.
pub const TAG_EXTENSIONS: ObjectVersion = 1011;
/// A tag has its whole type, with all parameters.
pub const COMPLETE_TYPE_NAMES: ObjectVersion = 1012;
/// The summary locates the metadata.
pub const METADATA_OFFSET: ObjectVersion = 1014;
/// The summary locates the tables of Verse cells.
pub const VERSE_CELLS: ObjectVersion = 1015;
/// The summary has a hash in place of its GUID.
pub const SAVED_HASH: ObjectVersion = 1016;
/// The summary locates the type hierarchies of imports.
pub const IMPORT_HIERARCHIES: ObjectVersion = 1018;
/// The newest version that can be read.
pub const NEWEST_UE5: ObjectVersion = 1018;

/// A custom version: a value of one of the counters that parts of the engine keep for themselves.
#[derive(Clone, Copy)]
pub struct Custom {
    /// The GUID of the counter.
    pub guid: [u32; 4],
    /// The value at which the change was made.
    pub number: i32,
}

const EDITOR: [u32; 4] = [0xE4B0_68ED, 0xF494_42E9, 0xA231_DA0B, 0x2E46_BB41];
const BLUEPRINTS: [u32; 4] = [0xB0D8_32E4, 0x1F89_4F0D, 0xACCF_7EB7, 0x36FD_4AA2];
const RELEASE: [u32; 4] = [0x9C54_D522, 0xA826_4FBE, 0x9421_0746, 0x61B4_82D0];
const UE5_MAIN: [u32; 4] = [0x697D_D581, 0xE64F_41AB, 0xAA4A_51EC, 0xBEB7_B628];
const UE5_RELEASE: [u32; 4] = [0xD89B_5E42, 0x24BD_4D46, 0x8412_ACA8, 0xDF64_1779];
const FRAMEWORK: [u32; 4] = [0xCFFC_743F, 0x43B0_4480, 0x9391_14DF, 0x171D_2073];

/// A text that is the same in all languages may carry its string.
pub const INVARIANT_TEXT: Custom = Custom { guid: EDITOR, number: 32 };
/// A pin's type says which container it is.
pub const PIN_CONTAINER: Custom = Custom { guid: FRAMEWORK, number: 26 };
/// Pins are saved within their node, and no longer as exports.
pub const PINS_IN_NODES: Custom = Custom { guid: BLUEPRINTS, number: 4 };
/// A pin's type says whether it is a set or a map.
pub const PIN_SETS_AND_MAPS: Custom = Custom { guid: BLUEPRINTS, number: 6 };
/// A pin's type says whether it wraps an object, as `TSubclassOf` does.
pub const PIN_WRAPPER_FLAG: Custom = Custom { guid: RELEASE, number: 32 };
/// A pin has the index of what it was made from.
pub const PIN_SOURCE_INDEX: Custom = Custom { guid: UE5_MAIN, number: 50 };
/// A pin's type says whether its number is saved in single precision.
pub const PIN_PRECISION_FLAG: Custom = Custom { guid: UE5_RELEASE, number: 36 };
/// Pins are named by names instead of strings.
pub const PIN_NAMES: Custom = Custom { guid: FRAMEWORK, number: 31 };
