//! Levels and assets in one graph with code and tables.

mod godot;
mod maps;
mod pictures;
mod readers;
mod unity;
