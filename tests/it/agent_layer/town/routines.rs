use std::collections::HashMap;

use expect_test::expect;
use itertools::Itertools;
use reqwest::Method;
use serde_json::{Value, json};

use super::{MAP, RESIDENTS, events, lines, start, village, without_model};
use crate::live::Served;
use crate::support::TestProject;

fn is_wall((x, y): (i64, i64)) -> bool {
    let rows = MAP.split("name=\"Walls\"").nth(1).unwrap().lines().skip(2);
    rows.collect_vec()[y as usize].split(',').nth(x as usize).unwrap() != "0"
}

fn tile(event: &Value) -> (i64, i64) {
    (event["x"].as_i64().unwrap(), event["y"].as_i64().unwrap())
}

#[test]
fn a_day_follows_from_its_seed_and_nobody_crosses_a_wall_or_sees_through_one() {
    let project = village(RESIDENTS);
    let day = |seed| without_model(&project, &[start("24:00"), vec!["--seed", seed]].concat());
    let ran = day("1");
    assert_eq!((&ran.json["ending"], &ran.json["tokens"]), (&json!("finished"), &json!(0)));
    assert_eq!(events(&ran), events(&day("1")));
    assert_ne!(events(&ran), events(&day("2")));
    assert_eq!(lines(&ran, "act", "sleeps").lines().count(), 5);

    let (mut last, mut sightings) = (HashMap::new(), 0);
    for event in events(&ran) {
        let (at, text) = (tile(event), event["text"].as_str().unwrap());
        let before = last.insert(event["resident"].as_str().unwrap(), event).map_or(at, tile);
        assert!(!is_wall(at), "{event}");
        assert_eq!(
            (at.0 - before.0).abs() + (at.1 - before.1).abs(),
            i64::from(event["kind"] == "move"),
            "{event}"
        );
        if let Some(other) =
            last.get(text.split(' ').next().unwrap()).filter(|_| event["kind"] == "see")
        {
            let between = |share: i32| {
                let along = |from: i64, to: i64| {
                    (from as f64 + (to - from) as f64 * f64::from(share) / 97.0).round() as i64
                };
                (along(at.0, tile(other).0), along(at.1, tile(other).1))
            };
            assert!(
                other["place"] == event["place"] && !(0..97).map(between).any(is_wall),
                "{event}"
            );
            sightings += 1;
        }
    }
    assert!(sightings > 30);
    let seen = events(&ran).iter().filter(|own| own["kind"] == "see");
    assert!(seen.map(|own| (own["resident"].to_string(), own["text"].to_string())).all_unique());
}

#[test]
fn a_wall_within_a_room_hides_what_is_behind_it() {
    let map = r#"<map orientation="orthogonal" width="5" height="3" tilewidth="1" tileheight="1">
        <layer name="collision" width="5" height="3"><data encoding="csv">0,0,1,0,0,0,0,1,0,0,0,0,0,0,0</data></layer>
        <objectgroup><object id="1" name="Cot" x="0.5" y="0.5"/><object id="2" name="Chest" x="4.5" y="0.5"/></objectgroup></map>"#;
    let project = TestProject::new(&[
        ("village.tmx", map),
        ("Residents.csv", "name,home,routine\nAda,Cot,07:00 Chest\nBo,Cot,\n"),
    ]);
    expect![[r#"
        07:00 | Ada | village | Chest outside is idle.
    "#]]
    .assert_eq(&lines(&without_model(&project, &start("08:00")), "see", "Chest"));
}

#[test]
fn a_run_in_pieces_is_the_run_in_one_also_into_the_next_day() {
    let project = village(RESIDENTS);
    let whole = without_model(&project, &[start("09:00"), vec!["--day", "2"]].concat());
    without_model(&project, &start("08:01"));
    project.write("Residents.csv", "gone");
    for more in ["--until=12:02", "--until=24:00", "--day=2 --until=06:00", "--until=9am"] {
        assert_eq!(
            without_model(&project, &format!("town run --resume {more}").split(' ').collect_vec())
                .status,
            0
        );
    }
    let replayed = without_model(&project, &["town", "replay"]);
    assert_ne!(replayed.json["id"], whole.json["id"]);
    assert_eq!(events(&replayed), events(&whole));
    let first =
        without_model(&project, &["town", "replay", "--run", whole.json["id"].as_str().unwrap()]);
    assert_eq!(first.json, whole.json);
}

#[test]
fn a_night_shift_goes_on_past_the_morning() {
    let project = village(
        "name,home,routine\nAda,Smithy,05:00 Stove (bakes); 09:00 Counter\nBo,Smithy,22:00 Well (watches); 08:00 Bed\n",
    );
    let ran = without_model(&project, &[start("08:30"), vec!["--day", "2"]].concat());
    expect![[r#"
        06:00 | Bo | Smithy | stays in Smithy
        06:04 | Ada | Kitchen | bakes
        08:00 | Bo | Smithy | stays at Smithy/Bed
        09:01 | Ada | Bakery | stays at Counter
        22:03 | Bo | Square | watches
        05:01 | Ada | Kitchen | bakes
        08:03 | Bo | Smithy | stays at Smithy/Bed
    "#]]
    .assert_eq(&lines(&ran, "act", ""));
}

#[test]
fn a_routine_may_be_typed_in_many_ways() {
    let routines = [
        "07:30 Bakery; 13:00 Kitchen/Stove (bakes at 2pm)",
        "\"1 PM: stove (bakes at 2pm), 7:30 a.m. - the bakery.\"",
        "\"07.30 BAKERY\n13h00 Bakery > Stove(bakes at 2pm);\"",
        "7:30—9:00am Bakery; 1:00 to 3:00pm Stove (bakes at 2pm)",
        "07：30-12：00 Bakery；13：00 Stove（bakes at 2pm）",
    ];
    let rows = routines
        .iter()
        .enumerate()
        .map(|(at, routine)| format!("R{at},smithy ,{routine}\n"))
        .join("");
    let project = village(&format!("Our villagers,,\n\nName,HOME,Schedule\n{rows}"));
    let shown =
        without_model(&project, &["town", "show", "village", "--residents", "Residents.csv"]);
    assert_eq!(
        shown.column("residents", "routine"),
        [r#"["07:30 Bakery","13:00 Stove (bakes at 2pm)"]"#; 5]
    );
}

#[test]
fn what_is_wrong_is_shown_and_an_error_keeps_the_town_from_running() {
    let project = village(
        "name,home,routine,knows\nAda,Bakry,,\nBo,Bed,,\nCy,Smithy,25:00 Well,\nDi,Smithy,Well,\nEd,Smithy,07:00 Well; Garden,\n\
         Flo,Smithy,07:00 Cottage,Zed\nflo,Smithy,,\nGus,Smithy,7:00 Well; 7:00 Garden,\nHal,,,\n\
         Ivy,Smithy,12:00 Well; 1:00 Garden,\nJo,Smithy,08:00 Well (draws (twice)),, 09:00 Garden\n",
    );
    project.write("village.tmx", MAP.replace("4,4,4,0,4,4,4,0,\n", "4,4,4,4,4,4,4,0,\n"));
    expect![[r#"
        $ percept town show village --residents Residents
        village, 32 × 21 tiles
          Bakery: Counter
            Kitchen: Stove (off), Bed
          Tavern: Bar, Table
            Back Room: Bed
          Square: Well
          Smithy: Anvil, Bed
          Cottage: Bed, Cot
          Garden: Cabbages (thirsty)
        2 residents
          Flo of Smithy: 07:00 Cottage
          Jo of Smithy: 08:00 Well (draws (twice))
        error: Residents[Ada]: the level has no `Bakry`; is it `Bakery`?
        error: Residents[Bo]: `Bed` may be Kitchen/Bed, Back Room/Bed, Smithy/Bed, Cottage/Bed
        error: Residents[Cy]: `25:00` is no time of day
        error: Residents[Di]: `Well` in the routine has no time before it, as in `07:30 Bakery`
        error: Residents[Ed]: `Garden` in the routine has no time before it, as in `07:30 Bakery`
        error: Residents[flo]: a resident needs a name that nobody else has
        error: Residents[Gus]: the routine has two entries at 7:00
        error: Residents[Hal]: a resident needs a home
        error: Residents[Ivy]: `1:00` in the routine may be 01:00 or 13:00; write which
        warning: Flo knows `zed`, who is no resident
        warning: Residents[Jo]: `09:00 Garden` is passed over, since its column `E` is not the routine's
        warning: Cottage cannot be reached
        warning: Flo has no way from Smithy to Cottage
        With a model, a day takes about 148 requests and 118400 tokens.
        [exit 1]
        $ percept town run village --residents Residents
        2> error: Residents[Ada]: the level has no `Bakry`; is it `Bakery`?
        2> hint: `percept town show` lists all that is wrong
        [exit 2]
        $ percept town show Residents.csv --residents Residents
        2> error: `Residents.csv` is no level
        [exit 2]
        $ percept town report
        2> error: no town has run yet
        2> hint: `percept town run LEVEL --residents TABLE` starts one
        [exit 2]
    "#]]
    .assert_eq(&project.run_all(&[
        "town  show  village  --residents  Residents",
        "town  run  village  --residents  Residents",
        "town  show  Residents.csv  --residents  Residents",
        "town  report",
    ]));
}

#[test]
fn the_user_takes_part_with_no_model() {
    let project = village(RESIDENTS);
    let id = without_model(&project, &start("07:00")).json["id"].as_str().unwrap().to_owned();
    let said = project.run_all(&[
        "town  set  stove  burning",
        "town  set  Bed  made",
        "town  set  Kitchen  dark",
        "town  tell  Zed  hello",
        "town  tell  cora  you want a party",
        "town  run  --resume  --until  06:30",
        "town  run  --resume  --until  07:02",
        "town  report  stove  burn",
        "town  report  party",
    ]);
    expect![[r#"
        $ percept town set stove burning
        Stove in Kitchen is burning.
        $ percept town set Bed made
        2> error: `Bed` may be Kitchen/Bed, Back Room/Bed, Smithy/Bed, Cottage/Bed
        [exit 2]
        $ percept town set Kitchen dark
        2> error: `Kitchen` is a place, and only a thing has a state
        [exit 2]
        $ percept town tell Zed hello
        2> error: no one resident is called `Zed`
        2> hint: there are Ada, Bram, Cora, Dov, Elin
        [exit 2]
        $ percept town tell cora you want a party
        Cora thinks: you want a party
        $ percept town run --resume --until 06:30
        2> error: it is already 07:00 on day 1
        2> hint: add --day 2 for the next day
        [exit 2]
        $ percept town run --resume --until 07:02
        07:00 Cora reflects (Back Room): you want a party
        07:00 Bram (Smithy): forges nails
        07:01 Dov (Garden): waters the cabbages
        Run ID finished. It is 07:02 on day 1, after 0 requests and 0 tokens.
        2> note: with no model, residents follow their routines
        $ percept town report stove burn
        "stove burn" is known to 1 resident.
          07:00 Ada, by sight. Stove in Kitchen is burning.
        Run ID finished. It is 07:02 on day 1, after 0 requests and 0 tokens.
        $ percept town report party
        "party" is known to 1 resident.
          07:00 Cora, from you. My inner voice says: you want a party
        Run ID finished. It is 07:02 on day 1, after 0 requests and 0 tokens.
    "#]]
    .assert_eq(&said.replace(&id, "ID"));
    let recalled = without_model(&project, &["town", "ask", "Ada", "is anything burning?"]);
    assert_eq!(recalled.json["memories"][0], "Stove in Kitchen is burning.");
}

#[test]
fn an_engine_steps_the_town_over_http() {
    let project = village(RESIDENTS);
    without_model(&project, &start("07:59"));
    let served = Served::indexed(&project);
    let post = |route: &str, body: Value| {
        served
            .request(Method::POST, &format!("/api/town/{route}"))
            .json(&body)
            .send()
            .unwrap()
            .json::<Value>()
            .unwrap()
    };
    post("set", json!({ "thing": "Stove", "state": "burning" }));
    let stepped = post("step", json!({}));
    assert_eq!(
        (&stepped["time"], &stepped["events"][0]["text"]),
        (&json!("08:00"), &json!("Stove in Kitchen is burning."))
    );
    expect![[r#"{"name":"Ada","place":"Kitchen","x":2,"y":3,"perception":["Stove in Kitchen is burning.","Bed in Kitchen is idle."],"action":{"activity":"bakes bread","place":"Stove"},"route":[],"next_action":{"activity":"sells bread","place":"Counter"}}"#]].assert_eq(&stepped["residents"][0].to_string());
    without_model(&project, &["town", "run", "--resume", "--until", "09:00"]);
    assert_eq!(post("step", json!({ "minutes": 5 }))["time"], "09:05");
    assert_eq!(
        post("tell", json!({ "resident": "Zed", "text": "x" }))["error"]["code"],
        "no-match"
    );
    let now: Value = served.request(Method::GET, "/api/town").send().unwrap().json().unwrap();
    assert_eq!(now["things"], json!([{ "name": "Stove", "state": "burning" }]));
}
