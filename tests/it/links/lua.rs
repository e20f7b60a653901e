//! Lua as games write it.

use super::check;

#[test]
fn annotations_give_types() {
    let files = [
        (
            "lamp.lua",
            "---@class props.Lamp
local M = {}
function M:light() end
return M",
        ),
        (
            "fire.lua",
            "---@class Fire
local Fire = {}
function Fire:light() end

---@class Camp
---@field pit Fire
",
        ),
        (
            "use.lua",
            "---@param n number
---@param a props.Lamp
function param(n, a) a:light() end
function variable()
  ---@type Fire
  local a = find()
  a:light()
end
---@return props.Lamp|nil
function nearest() end
function result() nearest():light() end
---@param a Camp
function field(a) a.pit:light() end
---@param all props.Lamp[]
function loop(all) for _, a in ipairs(all) do a:light() end end",
        ),
    ];
    check(&files, &[("lamp.lua#light", "param result loop"), ("Fire.light", "variable field")]);
}

#[test]
fn a_function_may_set_a_global() {
    let files = [
        (
            "a.lua",
            "local kept
function start()
  local own
  own = 1
  kept = 2
  lives = 3
  _G.level = 1
end",
        ),
        (
            "b.lua",
            "function die() lives = lives - 1 end
function show() print(own, kept, level) end",
        ),
    ];
    check(&files, &[("lives", "start die"), ("level", "start show"), ("kept", "start")]);
}

#[test]
fn global_tables_are_filled_from_several_files() {
    let files = [
        (
            "a.lua",
            "Ui = Ui or {}
Ui.Map = {}
Ui.Bag = {}",
        ),
        (
            "b.lua",
            "Ui = Ui or {}
function Ui.Map.open() end
function Ui.Bag:open() end
function Ui.Bag:toggle() self:open() end",
        ),
        ("c.lua", "function travel() Ui.Map.open() end"),
        (
            "d.lua",
            "local Ui = { Map = {} }
function Ui.Map.open() end",
        ),
    ];
    check(&files, &[("b.lua#Map.open", "travel"), ("Bag.open", "toggle")]);
}

#[test]
fn a_library_is_not_a_table_of_the_same_name() {
    let files = [
        (
            "a.lua",
            "audio = {}
function audio.play() end
function string.shout() end",
        ),
        (
            "b.lua",
            "local kinds = { string = { shout = 1 } }
function engine() love.audio.play() end
function own() audio.play() string.shout() end",
        ),
    ];
    check(&files, &[("audio.play", "own"), ("a.lua#shout", "own")]);
}

#[test]
fn mixins_share_methods_and_fields() {
    let files = [
        (
            "a.lua",
            "Burning = {}
function Burning:burn() return self.fuel end",
        ),
        (
            "b.lua",
            "Torch = class('Torch')
Torch:include(Burning)
function Torch:use() self.fuel = 1 self:burn() end",
        ),
        (
            "c.lua",
            "Cart = class('Cart')
function Cart:fill() self.fuel = 2 end",
        ),
    ];
    check(&files, &[("Burning.burn", "use"), ("Torch.fuel", "~burn use"), ("Cart.fuel", "fill")]);
}

#[test]
fn module_puts_a_file_in_a_table() {
    let files = [
        (
            "game/shop.lua",
            "module(..., package.seeall)
function open() end
function again() open() end",
        ),
        (
            "bank.lua",
            "module('bank')
function open() end",
        ),
        (
            "main.lua",
            "function buy() game.shop.open() end
function save() bank.open() end
function bare() open() end",
        ),
    ];
    check(&files, &[("game/shop.lua#open", "again buy"), ("bank.lua#open", "save")]);
}

#[test]
fn scripts_call_the_types_of_their_host() {
    let files = [
        (
            "Door.cs",
            "namespace Keep { class Part { public void Fix() {} } class Door : Part { public static Door Main; public void Open() {} } }",
        ),
        (
            "a.lua.txt",
            "local Door = CS.Keep.Door
function direct() CS.Keep.Door.Main:Open() end
function renamed() Door.Main:Fix() end
function exported() Keep.Door.Main:Open() end
function other() CS.Inn.Door.Main:Open() end",
        ),
    ];
    check(&files, &[("Door.Open", "direct ~exported"), ("Part.Fix", "renamed")]);
}

#[test]
fn a_text_asset_is_a_module() {
    let files = [
        (
            "Lua/util/dice.lua.txt",
            "local M = {}
function M.roll() end
return M",
        ),
        (
            "Lua/main.lua.bytes",
            "local dice = require 'util.dice'
function turn() dice.roll() end",
        ),
    ];
    check(&files, &[("roll", "turn")]);
}

#[test]
fn luau_has_types_and_requires_instances() {
    let files = [
        (
            "shared/Pet/init.luau",
            "local Pet = {}
export type Stats = { speed: number }
function Pet.feed(n: number) n += 1 end
return Pet",
        ),
        (
            "shared/Near.luau",
            "local Pet = require(script.Parent.Pet)
local function near(s: Pet.Stats) Pet.feed(s.speed) end",
        ),
        (
            "server/Far.server.lua",
            r#"local Store = game:GetService("ReplicatedStorage")
local Pet = require(Store:WaitForChild("Pet"))
local function far() local s: Pet.Stats = load() Pet.feed(s.speed) end"#,
        ),
    ];
    check(&files, &[("feed", "far near"), ("speed", "far near")]);
}

#[test]
fn a_function_may_define_functions_and_tables_for_all() {
    let files = [
        (
            "a.lua",
            "Data = {}\nfunction setup()\n  Data.fees = { toll = 1 }\n  width, height = 1, 2\n  function quit() end\nend",
        ),
        ("b.lua", "function run() print(Data.fees, height) quit() end"),
    ];
    check(&files, &[("fees", "setup run"), ("height", "setup run"), ("quit", "run")]);
}
