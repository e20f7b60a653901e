//! Header rows that look like data, and data that looks like a header.

use expect_test::expect;

use super::check;

#[test]
fn labelled_rows_of_switches_are_header() {
    check(
        "Npc.csv",
        "Id,Speed,Skin\n\
        Type,int,string\n\
        Public,1,1\n\
        Save,0,1\n\
        Desc,tiles a turn,look\n\
        npc_smith,1,apron\n\
        npc_guard,0,mail\n",
        expect![[r#"
            table Npc by "Id": names in row 1, types in row 2, flags in row 3, flags in row 4, descriptions in row 5, data from row 6, separated by ','
              column Speed {type: int, description: tiles a turn, header: [Public is 1, Save is 0]}
              column Skin {type: string, description: look, header: [Public is 1, Save is 1]}
              row npc_smith at A6 {"Id":"npc_smith","Speed":1,"Skin":"apron"}
              row npc_guard at A7 {"Id":"npc_guard","Speed":0,"Skin":"mail"}
        "#]],
    );
}

#[test]
fn a_row_of_ranges_is_header() {
    check(
        "Bomb.csv",
        "id;fuse;blast\n\
        int;int;float\n\
        ;1~9;(0,4]\n\
        1;3;2.5\n\
        2;5;1\n",
        expect![[r#"
            table Bomb by "id": names in row 1, types in row 2, flags in row 3, data from row 4, separated by ';'
              column id {type: int, key: true}
              column fuse {type: int, header: [1~9]}
              column blast {type: float, header: [(0,4]]}
              row 1 at A4 {"id":1,"fuse":3,"blast":2.5}
              row 2 at A5 {"id":2,"fuse":5,"blast":1}
        "#]],
    );
    check(
        "Bomb.csv",
        "id;fuse;blast\n\
        >0;[1,9];{1,2}\n\
        1;3;2\n\
        2;5;1\n",
        expect![[r#"
            table Bomb by "id": names in row 1, flags in row 2, data from row 3, separated by ';'
              column id {header: [>0], key: true}
              column fuse {header: [[1,9]]}
              column blast {header: [{1,2}]}
              row 1 at A3 {"id":1,"fuse":3,"blast":2}
              row 2 at A4 {"id":2,"fuse":5,"blast":1}
        "#]],
    );
}

#[test]
fn descriptions_stand_over_text_columns_and_types_may_have_gaps() {
    check(
        "Hint.csv",
        "Key,Line,#who,#why\n\
        string,,,\n\
        编号,台词,作者,原因\n\
        hint_a,跳,甲,\n\
        #旧的\n\
        hint_b,跑,,\n",
        expect![[r##"
            table Hint by "Key": names in row 1, types in row 2, descriptions in row 3, data from row 4, separated by ','
              column Key {type: string, description: 编号, key: true}
              column Line {description: 台词}
              column who {description: 作者, header: [#who]}
              column why {description: 原因, header: [#why]}
              row hint_a at A4 {"Key":"hint_a","Line":"跳","who":"甲"}
              entry row 5 at A5 {"Key":"#旧的"}
              row hint_b at A6 {"Key":"hint_b","Line":"跑"}
        "##]],
    );
}

#[test]
fn a_settings_sheet_may_have_its_types_above_its_names() {
    check(
        "Game.csv",
        "string,string,string\n\
        key,value,type\n\
        game_title,Moor,string\n\
        max_party,4,number\n\
        start_gold,50,number\n\
        max_bag,20,number\n",
        expect![[r#"
            table Game by "key": types in row 1, names in row 2, data from row 3, separated by ','
              column key {type: string, key: true}
              column value {type: string}
              column type {type: string}
              row game_title at A3 {"key":"game_title","value":"Moor","type":"string"}
              row max_party at A4 {"key":"max_party","value":"4","type":"number"}
              row start_gold at A5 {"key":"start_gold","value":"50","type":"number"}
              row max_bag at A6 {"key":"max_bag","value":"20","type":"number"}
        "#]],
    );
}

#[test]
fn a_first_row_with_a_space_or_an_unfinished_number_is_data() {
    check(
        "Gear.csv",
        "name,slot\n\
        string,string\n\
        Iron Sword,hand\n\
        Wood Shield,arm\n\
        Cap,head\n",
        expect![[r#"
            table Gear by "name": names in row 1, types in row 2, data from row 3, separated by ','
              column name {type: string, key: true}
              column slot {type: string}
              row Iron Sword at A3 {"name":"Iron Sword","slot":"hand"}
              row Wood Shield at A4 {"name":"Wood Shield","slot":"arm"}
              row Cap at A5 {"name":"Cap","slot":"head"}
        "#]],
    );
    check(
        "Foe.csv",
        "id,hp\n\
        imp,TBD\n\
        orc,5\n\
        elf,7\n",
        expect![[r#"
            table Foe by "id": names in row 1, data from row 2, separated by ','
              row imp at A2 {"id":"imp","hp":"TBD"}
              row orc at A3 {"id":"orc","hp":5}
              row elf at A4 {"id":"elf","hp":7}
        "#]],
    );
}

#[test]
fn a_key_that_ends_in_key_is_data_and_a_comment_row_is_not() {
    check(
        "Door.csv",
        "Id,Opens,CommentWho\nstring,string,\nGoldKey,vault,\nComment,ask first,\nCrowbar,shed,\n",
        expect![[r#"
            table Door by "Id": names in row 1, types in row 2, data from row 3, separated by ','
              column Id {type: string, key: true}
              column Opens {type: string}
              row GoldKey at A3 {"Id":"GoldKey","Opens":"vault"}
              entry row 4 at A4 {"Id":"Comment","Opens":"ask first"}
              row Crowbar at A5 {"Id":"Crowbar","Opens":"shed"}
        "#]],
    );
}

#[test]
fn rows_under_different_conditions_may_share_a_key() {
    check(
        "Store.csv",
        "Id,Value\n\
        string,string\n\
        #if PC\n\
        fps,144\n\
        #else\n\
        fps,30\n\
        fps,60\n\
        #endif\n\
        slots,3\n",
        expect![[r##"
            table Store by "Id": names in row 1, types in row 2, data from row 3, separated by ','
              column Id {type: string, key: true}
              column Value {type: string}
              entry row 3 at A3 {"Id":"#if PC"}
              row fps at A4 {"Id":"fps","Value":"144","(tag)":"#if PC"}
              entry row 5 at A5 {"Id":"#else"}
              row fps at A6 {"Id":"fps","Value":"30","(tag)":"#if PC #else"}
              row fps at A7 {"Id":"fps","Value":"60","(tag)":"#if PC #else"}
              entry row 8 at A8 {"Id":"#endif"}
              row slots at A9 {"Id":"slots","Value":"3"}
            ! duplicate-key: Store[fps] is there twice: at A6 and at A7
        "##]],
    );
}

#[test]
fn a_header_row_that_may_be_data_is_reported_and_kept() {
    check(
        "Foe.csv",
        "id,hp,speed\n\
        imp,few,slow\n\
        orc,5,2\n\
        elf,7,4\n",
        expect![[r#"
            table Foe by "id": names in row 1, descriptions in row 2, data from row 3, separated by ','
              column id {description: imp, key: true}
              column hp {description: few}
              column speed {description: slow}
              entry row 2 at A2 {"id":"imp","hp":"few","speed":"slow"}
              row orc at A3 {"id":"orc","hp":5,"speed":2}
              row elf at A4 {"id":"elf","hp":7,"speed":4}
            ! doubtful-header: row 2 was read as descriptions, but may be data. If that is wrong, add these lines to percept.toml: `[[tables]]`, `files = "Foe.csv"`, `names = 1`, `data = 2`. If it is right, make the last one `data = 3`
        "#]],
    );
    check(
        "Line.csv",
        "id,text\n\
        string,string\n\
        你好,再见\n",
        expect![[r#"
            table Line by "id": names in row 1, types in row 2, descriptions in row 3, separated by ','
              column id {type: string, description: 你好, key: true}
              column text {type: string, description: 再见}
              entry row 3 at A3 {"id":"你好","text":"再见"}
            ! doubtful-header: row 3 was read as descriptions, but may be data. If that is wrong, add these lines to percept.toml: `[[tables]]`, `files = "Line.csv"`, `names = 1`, `types = 2`, `data = 3`. If it is right, make the last one `data = 4`
        "#]],
    );
    check(
        "Text.csv",
        "menu_play,Start the game\n\
        menu_quit,Leave the game\n\
        menu_help,How to play\n",
        expect![[r#"
            table Text by "key": no names, data from row 1, separated by ','
              row menu_play at A1 {"key":"menu_play","value":"Start the game"}
              row menu_quit at A2 {"key":"menu_quit","value":"Leave the game"}
              row menu_help at A3 {"key":"menu_help","value":"How to play"}
            ! doubtful-header: row 1 looks like data, so the columns have no names. If that is wrong, add these lines to percept.toml: `[[tables]]`, `files = "Text.csv"`, `names = 1`. If it is right, make the last one `data = 1`
        "#]],
    );
}
