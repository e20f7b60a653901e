//! Levels and assets in one graph with code and tables.

mod godot;
mod maps;
mod readers;
mod sights;
mod unity;
