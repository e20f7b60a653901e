use expect_test::{Expect, expect};

use crate::extract::level::unreal::package::fixture::{Builder, Engine, GraphBuilder, Value};
use crate::extract::testing::{check_in_full, extract};

const MATH: &str = "/Script/Engine.KismetMathLibrary";
const BRANCH: &str = "execute Condition:bool >then >else";

fn blueprint(engine: Engine, build: &dyn Fn(&mut GraphBuilder)) -> Vec<u8> {
    let mut package = Builder::new(engine);
    let actor = package.import("Class", "/Script/Engine.Actor");
    let asset =
        package.export("/Script/Engine.Blueprint", "BP").asset().set("ParentClass", actor).id();
    build(&mut GraphBuilder::new(&mut package, asset, "Main"));
    package.bytes()
}

/// Checks the pseudo-code of a graph, which must be the same in every engine's layout.
fn check(build: impl Fn(&mut GraphBuilder), expected: Expect) {
    let texts = Engine::ALL.map(|engine| extract("BP.uasset", blueprint(engine, &build)).source);
    assert!(texts.iter().all(|text| *text == texts[0]), "{texts:?}");
    expected.assert_eq(&format!("{}\n", texts[0].trim_end()));
}

#[test]
fn pure_nodes_fold_into_expressions_and_disconnected_ones_are_counted() {
    let build = |graph: &mut GraphBuilder| {
        let event = graph.event("Hurt", ">Health:int >Hit:struct >Hit/Bone:name");
        graph.package.edit(event).set("FunctionFlags", 0x20_0080);
        let health = graph.member("VariableGet", "Health", ">Health:int");
        let minus = graph.member(
            "CallFunction",
            &format!("{MATH}:Subtract_IntInt"),
            "A:int B:int >ReturnValue:int",
        );
        let times = graph.member(
            "CallFunction",
            &format!("{MATH}:Multiply_IntInt"),
            "A:int B:int=2 >ReturnValue:int",
        );
        let knot = graph.node("Knot", "InputPin:int >OutputPin:int").id();
        let set = graph.member("VariableSet", "Health", "execute >then Health:int");
        let bleed = graph.call(
            "Bleed",
            "Bone:name Rate:float=0.500000 bLoop:bool=false At:struct At/X:float=1.0",
        );
        graph.call("Forgotten", "");
        graph.wire(health, "Health", minus, "A");
        graph.wire(event, "Health", times, "A");
        graph.wire(times, "ReturnValue", knot, "InputPin");
        graph.wire(knot, "OutputPin", minus, "B");
        graph.wire(minus, "ReturnValue", set, "Health");
        graph.wire(event, "Hit_Bone", bleed, "Bone");
        graph.run(event, "then", &[set, bleed]);
    };
    check(
        build,
        expect![[r#"
        event Hurt(Health, Hit) [server, reliable]:
          self.Health = self.Health - (Health * 2)
          Bleed(Hit.Bone, Rate: 0.5, At: {X: 1})
        (1 disconnected node left out)
    "#]],
    );
}

#[test]
fn arms_that_meet_go_on_together_and_one_that_does_not_stops() {
    let build = |graph: &mut GraphBuilder| {
        let event = graph.event("Touch", ">Other:object");
        let ready = graph.call("IsReady", ">ReturnValue:bool");
        let branch = graph.node("IfThenElse", BRANCH).id();
        let hero = graph.package.import("Class", "/Script/Game.Hero");
        let pins = "execute Object:object >then >CastFailed >AsHero:object";
        let cast = graph.node("DynamicCast", pins).set("TargetType", hero).id();
        let [heal, beep, close] =
            ["Heal", "Beep", "Close"].map(|name| graph.call(name, "self:object"));
        graph.run(event, "then", &[ready, branch, cast, heal, close]);
        graph.run(branch, "else", &[beep, close]);
        graph.wire(ready, "ReturnValue", branch, "Condition");
        graph.wire(event, "Other", cast, "Object");
        graph.wire(cast, "AsHero", heal, "self");
    };
    check(
        build,
        expect![[r#"
        event Touch(Other):
          if IsReady():
            if let AsHero = Cast<Hero>(Other):
              AsHero.Heal()
            else:
              stop
          else:
            Beep()
          Close()
    "#]],
    );
}

#[test]
fn loops_sequences_switches_and_latent_nodes_keep_their_order() {
    let build = |graph: &mut GraphBuilder| {
        let event = graph.event("Start", ">Kind:int");
        let sequence = graph.node("ExecutionSequence", "execute >then_0 >then_1").id();
        let pins = "execute FirstIndex:int=1 LastIndex:int=3 Break >LoopBody >Index:int >Completed";
        let each = graph.standard_macro("ForLoopWithBreak", pins);
        let switch = graph.node("SwitchInteger", "execute Selection:int >0 >1 >2 >Default").id();
        let delay = graph.call("Delay", "Duration:float=0.2 LatentInfo:struct");
        graph.pin(delay, "LatentInfo").is_hidden = true;
        let task = graph.node("AsyncAction", "execute >then >OnDone >OnFail >Score:int");
        let task = task.set("ProxyFactoryFunctionName", Value::name("Upload")).id();
        let [spawn, show, hide] =
            ["Spawn", "Show", "Hide"].map(|name| graph.call(name, "Value:int"));
        graph.run(event, "then", &[sequence]);
        graph.run(sequence, "then_0", &[each]);
        graph.run(each, "LoopBody", &[switch]);
        graph.wire(each, "Index", switch, "Selection");
        ["0", "1"].iter().for_each(|case| graph.run(switch, case, &[spawn]));
        graph.wire(switch, "2", each, "Break");
        graph.run(sequence, "then_1", &[delay, task, hide]);
        graph.run(task, "OnDone", &[show]);
        graph.wire(task, "Score", show, "Value");
    };
    check(
        build,
        expect![[r#"
        event Start(Kind):
          first:
            for Index from 1 to 3:
              switch Index:
                case 0, 1:
                  Spawn(0)
                case 2:
                  break
          then:
            await Delay(0.2)
            let Score = Upload()
              on OnDone:
                Show(Score)
            Hide(0)
    "#]],
    );
}

#[test]
fn a_wire_back_is_a_jump_and_a_comment_box_comes_before_its_nodes() {
    let build = |graph: &mut GraphBuilder| {
        let event = graph.event("Blink", "");
        let [toggle, wait] = ["Toggle", "Wait"].map(|name| graph.call(name, ""));
        graph.package.edit(wait).set("NodePosX", 1100).set("NodePosY", 20);
        let comment = graph.package.export("/Script/UnrealEd.EdGraphNode_Comment", "Comment");
        comment.outer(graph.id).set("NodePosX", 1000).set("NodeComment", "Half a beat");
        graph.run(event, "then", &[toggle, wait, toggle]);
    };
    check(
        build,
        expect![[r#"
        event Blink():
          L1:
          Toggle()
          # Half a beat
          Wait()
          goto L1
    "#]],
    );
}

#[test]
fn collapsed_graphs_and_disabled_nodes_pass_execution_on() {
    let build = |graph: &mut GraphBuilder| {
        let event = graph.event("Open", "");
        let collapsed = graph.node("Composite", "execute Speed:int=7 >then").id();
        let [debug, done] = ["Debug", "Done"].map(|name| graph.call(name, ""));
        graph
            .package
            .edit(debug)
            .set("EnabledState", Value::variant("ENodeEnabledState::Disabled"));
        graph.run(event, "then", &[collapsed, debug, done]);
        let mut inner = GraphBuilder::new(graph.package, collapsed, "Inner");
        let entry = inner.node("Tunnel", ">execute >Speed:int").set("bCanHaveOutputs", true).id();
        let (swing, exit) = (inner.call("Swing", "Speed:int"), inner.node("Tunnel", "then").id());
        inner.run(entry, "execute", &[swing]);
        inner.wire(entry, "Speed", swing, "Speed");
        inner.wire(swing, "then", exit, "then");
        inner.package.edit(collapsed).set("BoundGraph", inner.id);
    };
    check(
        build,
        expect![[r#"
        event Open():
          Swing(7)
          Done()
    "#]],
    );
}

#[test]
fn a_function_returns_and_says_when_it_calls_its_parent() {
    let build = |graph: &mut GraphBuilder| {
        let entry = graph.member("FunctionEntry", "Main", ">then");
        let parent =
            graph.member("CallParentFunction", "/Script/Game.Hero:Main", ">ReturnValue:int");
        let result = graph.member("FunctionResult", "Main", "execute ReturnValue:int");
        graph.run(entry, "then", &[result]);
        graph.wire(parent, "ReturnValue", result, "ReturnValue");
    };
    check(
        build,
        expect![[r#"
        function Main():
          return Super.Main()
    "#]],
    );
}

#[test]
fn a_macro_names_the_pins_that_it_leaves_by() {
    let build = |graph: &mut GraphBuilder| {
        let entry = graph.node("Tunnel", ">In >bOpen:bool").set("bCanHaveOutputs", true).id();
        let (branch, exit) =
            (graph.node("IfThenElse", BRANCH).id(), graph.node("Tunnel", "Yes No").id());
        graph.run(entry, "In", &[branch]);
        graph.wire(entry, "bOpen", branch, "Condition");
        graph.wire(branch, "then", exit, "Yes");
        graph.wire(branch, "else", exit, "No");
    };
    check(
        build,
        expect![[r#"
        macro Main(bOpen):
          if bOpen:
            exit by Yes
          else:
            exit by No
    "#]],
    );
}

#[test]
fn a_graph_with_a_loose_wire_says_so_and_lists_its_calls() {
    let build = |graph: &mut GraphBuilder| {
        let [zap, aim] = ["Zap", "Aim"].map(|name| graph.call(name, ""));
        graph.wire(zap, "then", aim, "execute");
        graph.pin(zap, "then").links[0].guid = [99; 4];
    };
    check_in_full(
        "BP.uasset",
        blueprint(Engine::Ue5_4, &build),
        expect![[r#"
        BP.uasset asset: Blueprint of Actor
          type=Blueprint; base=Actor
          -> extends <Engine.Actor>, imports <Engine.Blueprint>, imports <Engine.EdGraph>, imports <BlueprintGraph.K2Node_CallFunction>
        BP.uasset#Main() graph: Blueprint graph that calls Aim, Zap (not decoded: a wire of Node_2 leads to no pin)
          owner=BP; calls=[Aim, Zap]; undecoded=a wire of Node_2 leads to no pin
          -> calls <#0>.Zap , calls <#0>.Aim 
        ! partly-parsed: the graph Main was not decoded: a wire of Node_2 leads to no pin
    "#]],
    );
}

#[test]
fn an_expression_that_doubles_at_each_step_stays_small() {
    let build = |graph: &mut GraphBuilder| {
        let (event, print) = (graph.event("Go", ">ReturnValue:int"), graph.call("Print", "A:int"));
        let last = (0..200).fold(event, |before, _| {
            let sum = graph.member(
                "CallFunction",
                &format!("{MATH}:Add_IntInt"),
                "A:int B:int >ReturnValue:int",
            );
            ["A", "B"].iter().for_each(|pin| graph.wire(before, "ReturnValue", sum, pin));
            sum
        });
        graph.wire(last, "ReturnValue", print, "A");
        graph.run(event, "then", &[print]);
    };
    let text = extract("BP.uasset", blueprint(Engine::Ue5_4, &build)).source;
    assert!(text.contains("where value = ") && text.len() < 4000, "{text}");
}

#[test]
fn every_call_of_a_random_graph_that_can_run_is_written() {
    for seed in 0..60 {
        let reached = std::cell::RefCell::new(vec![0]);
        let build = |graph: &mut GraphBuilder| {
            let mut random = fastrand::Rng::with_seed(seed);
            let event = graph.event("Go", "");
            let mut steps = Vec::new();
            for number in 0..80 {
                let (call, branch) =
                    (graph.call(&format!("F{number}"), ""), graph.node("IfThenElse", BRANCH).id());
                graph.run(call, "then", &[branch]);
                steps.push((call, branch, [random.usize(..100), random.usize(..100)]));
            }
            graph.run(event, "then", &[steps[0].0]);
            for (_, branch, targets) in &steps {
                for (pin, target) in ["then", "else"].into_iter().zip(targets) {
                    steps.get(*target).inspect(|step| graph.run(*branch, pin, &[step.0]));
                }
            }
            let (mut reached, mut next) = (reached.borrow_mut(), 0);
            while let Some(at) = reached.get(next).copied() {
                for target in steps[at].2 {
                    if target < steps.len() && !reached.contains(&target) {
                        reached.push(target);
                    }
                }
                next += 1;
            }
        };
        let text = extract("BP.uasset", blueprint(Engine::Ue4_27, &build)).source;
        for number in 0..80 {
            let expected = usize::from(reached.borrow().contains(&number));
            assert_eq!(
                text.matches(&format!(" F{number}()")).count(),
                expected,
                "F{number} in {text}"
            );
        }
        for label in text.lines().filter_map(|line| line.trim().strip_prefix("goto ")) {
            assert_eq!(text.matches(&format!(" {label}:")).count(), 1, "{label} in {text}");
        }
    }
}
