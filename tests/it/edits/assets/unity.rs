use expect_test::expect;

use super::{assert_round_trip, diff, refusals, session};
use crate::support::TestProject;

const HEAD: &str = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n";
const CARD: &str = "public enum Sort { Attack, Block = 4 }\n\
    [System.Flags] public enum Element { None = 0, Fire = 1, Ice = 2 }\n\
    [System.Serializable] public class Effect { public Sort sort; public float amount = 2f; public Sprite icon; }\n\
    public class Card : ScriptableObject {\n  [SerializeField] private int cost;\n  public string text;\n  \
    public bool rare;\n  public Element element;\n  public List<Sort> sorts;\n  public List<Effect> effects;\n  \
    public Card upgrade;\n  public Foe summons;\n  public Color tint;\n  [Range(0, 9)] public int level;\n  private int cache;\n}\n";
const FOE: &str = "public class Foe : MonoBehaviour { public int hp; public float speed; public List<Card> cards; public Transform home; }\n";

fn guid(digit: char) -> String {
    digit.to_string().repeat(32)
}

fn script(digit: char) -> String {
    format!("  m_Script: {{fileID: 11500000, guid: {}, type: 3}}\n", guid(digit))
}

fn card(name: &str) -> String {
    format!(
        "{HEAD}--- !u!114 &11400000\nMonoBehaviour:\n{}  m_Name: {name}\n  cost: 2\n  text: \n  element: 0\n  sorts: \n  effects: []\n  upgrade: {{fileID: 0}}\n  summons: {{fileID: 0}}\n  tint: {{r: 1, g: 1, b: 1, a: 1}}\n  level: 1\n  gone: 3\n",
        script('1')
    )
}

fn object(name: &str, hp: u32) -> String {
    format!(
        "--- !u!1 &10\nGameObject:\n  m_Component:\n  - component: {{fileID: 40}}\n  - component: {{fileID: 50}}\n  m_Name: {name}\n  m_IsActive: 1\n\
        --- !u!4 &40\nTransform:\n  m_GameObject: {{fileID: 10}}\n  m_LocalPosition: {{x: 0, y: 0, z: 0}}\n  m_Father: {{fileID: 0}}\n\
        --- !u!114 &50\nMonoBehaviour:\n  m_GameObject: {{fileID: 10}}\n  m_Enabled: 1\n{}  hp: {hp}\n  speed: 1.5\n  cards:\n  - {{fileID: 11400000, guid: {}, type: 2}}\n  home: {{fileID: 0}}\n",
        script('2'),
        guid('3')
    )
}

fn instance(id: u32, source: char, changes: &[(&str, &str, &str)]) -> String {
    let change = |(target, path, value): &(&str, &str, &str)| {
        format!(
            "    - target: {{fileID: {target}, guid: {}, type: 3}}\n      propertyPath: {path}\n      value: {value}\n      objectReference: {{fileID: 0}}\n",
            guid(source)
        )
    };
    format!(
        "--- !u!1001 &{id}\nPrefabInstance:\n  m_Modification:\n    m_TransformParent: {{fileID: 0}}\n    m_Modifications:\n{}    m_RemovedComponents: []\n  m_SourcePrefab: {{fileID: 100100000, guid: {}, type: 3}}\n",
        changes.iter().map(change).collect::<String>(),
        guid(source)
    )
}

pub fn project() -> TestProject {
    let scene = [
        instance(7, '5', &[("10", "m_Name", "Guard")]),
        instance(8, '5', &[("10", "m_Name", "Boss"), ("50", "hp", "100")]),
        instance(9, '7', &[("1034", "m_Name", "Elite")]),
    ];
    let files = [
        ("Card.cs", '1', CARD.to_owned()),
        ("Foe.cs", '2', FOE.to_owned()),
        ("Strike.asset", '3', card("Strike")),
        ("Shield.asset", '4', card("Shield")),
        ("Imp.prefab", '5', HEAD.to_owned() + &object("Imp", 10)),
        ("Level.unity", '6', HEAD.to_owned() + &scene.concat()),
        (
            "Big Imp.prefab",
            '7',
            HEAD.to_owned()
                + &instance(1024, '5', &[("10", "m_Name", "Big Imp"), ("50", "speed", "3")]),
        ),
        ("axe.png", '8', String::new()),
    ];
    let project = TestProject::new(&[]);
    for (name, digit, text) in files {
        project.write(&format!("Assets/{name}"), text);
        project.write(
            &format!("Assets/{name}.meta"),
            format!("fileFormatVersion: 2\nguid: {}\n", guid(digit)),
        );
    }
    project
}

#[test]
fn values_are_set_by_name_and_written_as_unity_writes_them() {
    let long = format!("Strike|text={}end", "many words ".repeat(9));
    expect![[r#"
           m_Name: Strike
        -  cost: 2
        -  text:·
        -  element: 0
        -  sorts:·
        -  effects: []
        -  upgrade: {fileID: 0}
        -  summons: {fileID: 0}
        -  tint: {r: 1, g: 1, b: 1, a: 1}
        +  cost: 4
        +  text: many words many words many words many words many words many words many words
        +    many words many words end
        +  rare: 1
        +  element: 3
        +  sorts: 0400000000000000
        +  effects:
        +  - sort: 4
        +    amount: 0.25
        +    icon: {fileID: 21300000, guid: 88888888888888888888888888888888, type: 3}
        +  upgrade: {fileID: 11400000, guid: 44444444444444444444444444444444, type: 2}
        +  summons: {fileID: 50, guid: 55555555555555555555555555555555, type: 3}
        +  tint: {r: 1, g: 0, b: 0, a: 0.5019608}
           level: 1
    "#]].assert_eq(&diff(&project(), "Assets/Strike.asset", &[
        "Strike|cost*=2|rare=true|element=Fire, Ice|tint=#ff000080|upgrade=Shield|summons=Imp.prefab",
        "Strike|sorts[]+=Block|sorts[]+=attack|effects[]+={sort: Block, icon: axe.png}|effects[0].amount=0.25",
        &long,
    ]));
}

#[test]
fn any_text_reads_back_and_lists_can_be_emptied_again() {
    let project = project();
    for text in
        ["a: b", "it's", "火", "two\n\nlines\n", " x ", "007", "true", "- 1", "[]", "😀\t\"\\"]
    {
        assert_round_trip(
            &project,
            "Assets/Strike.asset",
            &[&format!("Strike|text={text}"), "Strike|text="],
        );
    }
    let commands = [
        "Strike|sorts[]+=Block|effects[]+={}|effects[]+={amount: 5}",
        "Strike|sorts[]-=Block|effects[]-={amount: 2}|effects[0]-=",
    ];
    assert_round_trip(&project, "Assets/Strike.asset", &commands);
}

#[test]
fn an_instance_gets_overrides_and_its_prefab_stays() {
    let project = project();
    let prefab = project.read("Assets/Imp.prefab");
    expect![[r#"
               objectReference: {fileID: 0}
        +    - target: {fileID: 40, guid: 55555555555555555555555555555555, type: 3}
        +      propertyPath: m_LocalPosition.y
        +      value: 2
        +      objectReference: {fileID: 0}
        +    - target: {fileID: 50, guid: 55555555555555555555555555555555, type: 3}
        +      propertyPath: cards.Array.size
        +      value: 2
        +      objectReference: {fileID: 0}
        +    - target: {fileID: 50, guid: 55555555555555555555555555555555, type: 3}
        +      propertyPath: cards.Array.data[1]
        +      value:·
        +      objectReference: {fileID: 11400000, guid: 44444444444444444444444444444444,
        +        type: 2}
        +    - target: {fileID: 50, guid: 55555555555555555555555555555555, type: 3}
        +      propertyPath: hp
        +      value: 15
        +      objectReference: {fileID: 0}
             m_RemovedComponents: []
               objectReference: {fileID: 0}
        +    - target: {fileID: 1074, guid: 77777777777777777777777777777777, type: 3}
        +      propertyPath: speed
        +      value: 6
        +      objectReference: {fileID: 0}
             m_RemovedComponents: []
    "#]]
    .assert_eq(&diff(
        &project,
        "Assets/Level.unity",
        &[
            "Level.unity#Guard|hp+=5|position.y=2|cards[]+=Shield",
            "Level.unity#Elite › Foe|speed*=2",
        ],
    ));
    assert_eq!(project.read("Assets/Imp.prefab"), prefab);
    expect![[r#"
        $ percept query rows(Foe) | select(path, hp, speed, len(cards))
        path | hp | speed | len(cards)
        Assets/Big Imp.prefab | 10 | 3 | 1
        Assets/Imp.prefab | 10 | 1.5 | 1
        Assets/Level.unity | 15 | 1.5 | 2
        Assets/Level.unity | 100 | 1.5 | 1
        Assets/Level.unity | 10 | 6 | 1
    "#]]
    .assert_eq(&project.run_all(&["query  rows(Foe) | select(path, hp, speed, len(cards))"]));
}

#[test]
fn an_override_can_be_taken_back() {
    let commands = [
        "Level.unity#Guard|hp=1|position=(1, 2, 3)|cards[]-=Strike|active=false",
        "Level.unity#Guard|--revert|hp|--revert|position|--revert|cards|--revert|active",
    ];
    assert_round_trip(&project(), "Assets/Level.unity", &commands);
}

#[test]
fn all_objects_of_a_script_change_but_no_instance_changes_twice() {
    expect![[r#"
        $ percept edit Foe hp*=1.15
        2> error: Imp › Foe.hp: it would be 11.5, where it is a whole number now
        2> hint: --round rounds each value to the nearest
        [exit 2]
        $ percept edit Foe --where hp > 0 hp*=1.15 --round
        Assets/Imp.prefab
          Imp › Foe.hp 10 → 12
        Assets/Level.unity
          Boss › Foe.hp 100 → 115
        ! no override is written for 1 instance that will inherit the new value
        2 values would change. Nothing is written without --apply.
    "#]]
    .assert_eq(&session(&project(), &["Foe|hp*=1.15", "Foe|--where|hp > 0|hp*=1.15|--round"]));
}

#[test]
fn a_reference_within_a_file_takes_the_component_of_its_fields_class() {
    expect![[r#"
           - {fileID: 11400000, guid: 33333333333333333333333333333333, type: 2}
        -  home: {fileID: 0}
        +  home: {fileID: 40}
    "#]]
    .assert_eq(&diff(&project(), "Assets/Imp.prefab", &["Imp.prefab|home=Imp"]));
}

#[test]
fn what_does_not_fit_is_refused_and_nothing_is_written() {
    let project = project();
    project.write("Assets/Old.unity", "\0\0\0\x01binary");
    expect![[r#"
        error: Strike.asset.cost: it takes a number, and `cheap` is not
        error: Strike.asset.cost: it takes a whole number, and `1.5` is not
        error: Strike.asset.cost: it takes a whole number from -2147483648 to 2147483647, and `3000000000` is not
        error: Strike.asset.sorts: its enum has no member `Blok`
        hint: did you mean `Block`?
        error: Strike.asset.cots: there is no value `cots`
        hint: did you mean `cost`?
        error: Strike.asset.cache: there is no value `cache`
        hint: use one of: cost, text, rare, element, sorts, effects, upgrade, summons, tint, level, gone
        error: Strike.asset.gone: the script no longer has that field, so the game drops its value
        error: Strike.asset.level: its script allows 0 to 9, and not 10
        hint: --force does it all the same
        error: Strike.asset.m_Script: there is no value `m_Script`
        hint: use one of: cost, text, rare, element, sorts, effects, upgrade, summons, tint, level, gone
        error: Strike.asset.upgrade: nothing is named `Nobody`
        hint: name a file by its path, and an object as FILE#NAME
        error: Strike.asset.upgrade: it takes a Card, and `Imp.prefab` is a .prefab file
        error: Strike.asset.summons: nothing outside a scene can refer to an object in it
        error: Strike.asset.sorts[3]: it has 0 items, so there is no [3]
        hint: items are counted from 0
        error: Strike.asset.sorts: it has no item `Block`
        error: `Block` has no value to calculate sorts with
        hint: to change a list, write 'sorts[]+=VALUE'
        error: Strike.asset.cost: it inherits no value, so it has no override to take back
        error: Level.unity.hp: a scene has no values of its own
        hint: name an object in it, as FILE#NAME
        error: `Level.unity#Guard` is no table or row, and objects cannot be added or deleted
        hint: do that in the editor; --copy makes a new asset, and 'list[]+=VALUE' adds to a list
        error: Assets/Old.unity is saved in binary form or cannot be read, so it cannot be edited
        hint: have the engine save it as text
    "#]].assert_eq(&refusals(
        &project,
        &[
            "Strike|text=x|cost=cheap",
            "Strike|cost=1.5",
            "Strike|cost=3000000000",
            "Strike|sorts[]+=Blok",
            "Strike|cots=1",
            "Strike|cache=1",
            "Strike|gone=1",
            "Strike|level=10",
            "Strike|m_Script=Foe.cs",
            "Strike|upgrade=Nobody",
            "Strike|upgrade=Imp.prefab",
            "Strike|summons=Level.unity#Guard",
            "Strike|sorts[3]=Block",
            "Strike|sorts[]-=Block",
            "Strike|sorts+=Block",
            "Strike|--revert|cost",
            "Level.unity|hp=1",
            "Level.unity#Guard|--delete",
            "Old.unity|hp=1",
        ],
    ));
    assert_eq!(project.read("Assets/Strike.asset"), card("Strike"));
}
