//! The versions at which the layout of a package changed.

/// The object version. Unreal Engine 5 counts from 1000 and has every change of Unreal Engine 4, so one number serves.
pub type ObjectVersion = i32;

/// The oldest that the engine itself loads. Projects keep assets that nobody has saved for years.
pub const OLDEST: ObjectVersion = 214;
pub const ARRAY_ELEMENT_TYPE: ObjectVersion = 282;
pub const ENGINE_VERSION: ObjectVersion = 336;
pub const EXPORT_EDITOR_GAME_FLAG: ObjectVersion = 365;
pub const TEXT_HISTORY: ObjectVersion = 368;
pub const SOFT_PACKAGES: ObjectVersion = 384;
pub const STRUCT_GUID: ObjectVersion = 441;
pub const GATHERED_TEXT: ObjectVersion = 459;
pub const EXPORT_ASSET_FLAG: ObjectVersion = 485;
pub const ARRAY_ELEMENT_TAG: ObjectVersion = 500;
pub const PROPERTY_GUID: ObjectVersion = 503;
pub const NAME_HASHES: ObjectVersion = 504;
pub const EXPORT_DEPENDENCIES: ObjectVersion = 507;
pub const EXPORT_TEMPLATE: ObjectVersion = 508;
pub const SET_AND_MAP_TYPES: ObjectVersion = 509;
pub const SEARCHABLE_NAMES: ObjectVersion = 510;
pub const LONG_EXPORT_SIZES: ObjectVersion = 511;
pub const SOFT_PATH_NAMES: ObjectVersion = 514;
pub const LOCALIZATION_ID: ObjectVersion = 516;
pub const PERSISTENT_GUID: ObjectVersion = 518;
pub const IMPORT_PACKAGE_NAME: ObjectVersion = 520;
pub const NEWEST_UE4: ObjectVersion = 522;
pub const OLDEST_UE5: ObjectVersion = 1000;
pub const OPTIONAL_OBJECTS: ObjectVersion = 1003;
pub const DOUBLE_COORDINATES: ObjectVersion = 1004;
pub const NO_EXPORT_GUID: ObjectVersion = 1005;
pub const EXPORT_INHERITED_FLAG: ObjectVersion = 1006;
pub const SPLIT_SOFT_PATHS: ObjectVersion = 1007;
pub const SOFT_PATH_TABLE: ObjectVersion = 1008;
pub const PROPERTY_OFFSETS: ObjectVersion = 1010;
pub const TAG_EXTENSIONS: ObjectVersion = 1011;
pub const COMPLETE_TYPE_NAMES: ObjectVersion = 1012;
pub const METADATA_OFFSET: ObjectVersion = 1014;
pub const VERSE_CELLS: ObjectVersion = 1015;
pub const SAVED_HASH: ObjectVersion = 1016;
pub const IMPORT_HIERARCHIES: ObjectVersion = 1018;
pub const NEWEST_UE5: ObjectVersion = 1018;

/// A step in one of the counters that parts of the engine keep for themselves, each known by a GUID.
#[derive(Clone, Copy)]
pub struct Custom {
    pub guid: [u32; 4],
    pub number: i32,
}

const EDITOR: [u32; 4] = [0xE4B0_68ED, 0xF494_42E9, 0xA231_DA0B, 0x2E46_BB41];
const FRAMEWORK: [u32; 4] = [0xCFFC_743F, 0x43B0_4480, 0x9391_14DF, 0x171D_2073];

pub const INVARIANT_TEXT: Custom = Custom { guid: EDITOR, number: 32 };
pub const PIN_CONTAINER: Custom = Custom { guid: FRAMEWORK, number: 26 };
pub const PIN_NAMES: Custom = Custom { guid: FRAMEWORK, number: 31 };
