//! Levels and assets in one graph with code and tables.

mod art;
mod cocos;
mod conventions;
mod godot;
mod maps;
mod pictures;
mod readers;
mod unity;
