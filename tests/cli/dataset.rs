//! `redden dataset`, on the two kernels of fixtures/pair.cu.

use std::fs;
use std::sync::OnceLock;

use serde_json::{Value, json};

use crate::support::{Desk, HIPCC, Ran, assert_holds, cuda_12};

fn rows(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn write_rows(desk: &Desk, name: &str, rows: &[Value]) {
    desk.write(name, String::from_iter(rows.iter().map(|row| format!("{row}\n"))));
}

/// Starts a job that writes out.jsonl, and kills it once so many inputs are done.
fn kill_after(desk: &Desk, arguments: &[&str], inputs: usize) {
    let mut job = desk.redden_command(arguments).spawn().unwrap();
    let journal = || fs::read_to_string(desk.path("out.jsonl.partial")).unwrap_or_default();
    while journal().matches('\n').count() <= inputs && job.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    job.kill().unwrap();
    job.wait().unwrap();
}

/// One for each kernel.
fn conversations() -> &'static [Value] {
    static ROWS: OnceLock<Vec<Value>> = OnceLock::new();
    ROWS.get_or_init(|| {
        let arguments =
            ["dataset", "build", "pair.cu", "--shape", "conversations", "--levels", "3", "-o", "-"];
        rows(&Desk::new().redden(&arguments).exits(0).stdout())
    })
}

fn pair(row: &Value) -> Value {
    let turn = |index: usize| &row["conversations"][index]["value"];
    json!({ "id": row["id"], "cuda": turn(0), "hip": turn(1), "cuda_data": row["cuda_data"] })
}

#[test]
fn a_tree_gives_checked_pairs_and_a_bad_file_stops_nothing() {
    let desk = Desk::new();
    fs::create_dir(desk.path("tree")).unwrap();
    for name in ["tree/$(a).cu", "tree/copy.cu"] {
        desk.write(name, desk.read("pair.cu"));
    }
    desk.write("tree/broken.cu", "__global__ void k() { nonsense; }\n");
    desk.write("tree/bad_ptx.cu", "__global__ void k() { asm volatile(\"frob;\"); }\n");
    desk.write("tree/host.cu", "int main() {}\n");
    let built =
        desk.redden(&["dataset", "build", "tree", "--levels", "0,3", "-o", "pairs.parquet", "--json"]);
    let built =
        built.exits(0).says(&["broken.cu", "nonsense", "bad_ptx.cu: at -O0, -O3: nvcc failed"]).json();
    let counts = ["files", "with_rows", "duplicates", "without_kernels", "failed", "not_compiled"];
    assert_eq!(counts.map(|count| &built[count]), [5, 1, 1, 1, 2, 2]);
    assert_eq!(built["verdicts"]["agree"], 2);

    let copied =
        desk.redden(&["dataset", "translate", "pairs.parquet", "--only-missing", "-o", "-"]).exits(0);
    let sha1 = desk.tool("sha1sum", &["pair.cu"]);
    let ids = Vec::from_iter(rows(&copied.stdout()).iter().map(|row| row["id"].clone()));
    assert_eq!(ids, [format!("{}_O0", &sha1[..40]), format!("{}_O3", &sha1[..40])]);
}

#[test]
fn a_translation_that_llvm_never_finishes_stops_nothing() {
    let desk = Desk::new();
    desk.write("slow.cu", "__global__ void endless(int* out) { *out = 1; }\n");
    let clang = desk.clang_after(r#"grep -q endless "$ir" && exec sleep 1000"#);
    let mut command =
        desk.redden_command(&["dataset", "build", "slow.cu", "pair.cu", "--levels=3", "--timeout=15", "-o-"]);
    let built = Ran::of(command.env("REDDEN_CLANG", clang)).exits(0).says(&["slow.cu", "limit of 15 s"]);
    assert_eq!(rows(&built.stdout()).len(), 1);
}

#[test]
fn only_right_answers_score() {
    let (desk, [own, other]) = (Desk::new(), [0, 1].map(|index| pair(&conversations()[index])));
    let right = own["hip"].as_str().unwrap();
    let label = format!("\n{}:", conversations()[0]["kernel"].as_str().unwrap());
    let starting = |code: &str| right.replacen(&label, &format!("{label}\n{code}\n"), 1);
    let fenced = format!("Here it is:\n```asm\n{right}```\n");
    let mut row = own.clone();
    row["answers"] =
        json!([fenced, starting("s_endpgm"), starting("s_branch -1"), other["hip"], "<img src=x>"]);
    write_rows(&desk, "answers.jsonl", &[row]);
    let arguments =
        ["dataset", "score", "answers.jsonl", "--answers", "answers", "--json", "-o", "scores.jsonl"];
    let summary = desk.redden(&arguments).exits(0).json();
    let verdicts = Vec::from_iter(rows(&desk.text("scores.jsonl")).iter().map(|row| row["verdict"].clone()));
    assert_eq!(verdicts, ["agree", "differ", "differ", "differ", "invalid"]);
    assert_eq!([&summary["pass_at_k"]["5"], &summary["cost"]["ratio"]], [1.0, 1.0]);
    let report = desk.text("answers.score.html");
    assert!(report.contains("&#60;img src=x&#62;") && !report.contains("<img"));
}

#[test]
fn rows_as_they_are_published_are_named_and_carried_on_from() {
    let (desk, good) = (Desk::new(), pair(&conversations()[0]));
    let with = |column: &str, cell: &str| {
        let mut row = good.clone();
        row[column] = cell.into();
        row
    };
    write_rows(&desk, "in.jsonl", &[with("cuda", ""), with("hip", "pushq %rbp")]);
    desk.write("in.jsonl", format!("\u{feff}{}\r\n", desk.text("in.jsonl").replace('\n', "\r\n")));
    desk.redden(&["dataset", "translate", "in.jsonl", "-o", "out.jsonl"])
        .exits(0)
        .says(&["row 1", "empty", "row 2", "x86"]);
    let written = rows(&desk.text("out.jsonl"));
    assert_eq!([&written[0]["verdict"], &written[1]["verdict"]], ["invalid", "agree"]);
    assert_holds(written[1]["hip"].as_str().unwrap(), &[".amdhsa_kernel"]);
}

#[test]
fn a_killed_run_resumes_with_no_row_lost_or_doubled() {
    let desk = Desk::new();
    let numbered =
        |id: usize| json!({ "id": id, "conversations": [conversations()[id % 2]["conversations"][0]] });
    write_rows(&desk, "in.jsonl", &Vec::from_iter((0..8).map(numbered)));
    let arguments = ["dataset", "translate", "in.jsonl", "-o", "out.jsonl", "--json", "-j", "1"];
    kill_after(&desk, &arguments, 2);
    assert!(desk.redden(&arguments).exits(0).json()["resumed"].as_u64().unwrap() >= 2);
    let ids = Vec::from_iter(rows(&desk.text("out.jsonl")).iter().map(|row| row["id"].as_u64().unwrap()));
    assert_eq!(ids, Vec::from_iter(0..8));
}

#[test]
fn the_amd_side_can_be_the_native_build_of_the_port() {
    let desk = Desk::new();
    fs::create_dir_all(desk.path("tree/a b")).unwrap();
    desk.write(
        "tree/wait.cuh",
        "#include <cuda_runtime.h>\ninline void wait() { cudaDeviceSynchronize(); }\n",
    );
    desk.write("tree/a b/pair.cu", format!("#include \"../wait.cuh\"\n{}", desk.text("pair.cu")));
    let options =
        ["--shape", "conversations", "--levels", "3", "--amd", "native", "--host", "--hipcc", HIPCC];
    // NVIDIA's own headers must not be ported.
    let toolkit = cuda_12("../targets/x86_64-linux/include");
    let built = desk
        .redden(
            &[
                &["dataset", "build", "tree", "-I", &toolkit, "--nvcc", &cuda_12("nvcc"), "-o", "-"],
                &options[..],
            ]
            .concat(),
        )
        .exits(0);
    let rows = rows(&built.stdout());
    assert_eq!(rows.len(), 2);
    for (row, other) in rows.iter().zip(rows.iter().rev()) {
        assert_eq!(row["verdict"], "agree");
        let assembly = row["conversations"][1]["value"].as_str().unwrap();
        assert!(assembly.contains("__hip_cuid") && !assembly.contains(other["kernel"].as_str().unwrap()));
        assert_holds(row["hip_source"].as_str().unwrap(), &["<hip/hip_runtime.h>", "\"../wait.cuh\""]);
        assert_holds(row["hip_host"].as_str().unwrap(), &["hipLaunchKernel"]);
        assert_holds(row["cuda_host"].as_str().unwrap(), &["__cudaRegisterFunction"]);
    }
}

/// Scores a file, and gives each answer's verdict.
fn verdicts(desk: &Desk, arguments: &[&str]) -> Vec<Value> {
    let scored = desk.redden(&[&["dataset", "score", "--no-report", "-o", "-"], arguments].concat()).exits(0);
    Vec::from_iter(rows(&scored.stdout()).iter().map(|row| row["verdict"].clone()))
}

#[test]
fn a_row_without_the_bits_of_its_nans_is_scored_and_not_translated() {
    let desk = Desk::new();
    desk.write("pick.cu", "__global__ void pick(double* x) { x[threadIdx.x] = log(x[threadIdx.x]) + 2; }");
    let mut row =
        rows(&desk.redden(&["dataset", "build", "pick.cu", "--levels", "3", "-o", "-"]).exits(0).stdout())
            .remove(0);
    let (data, right) = (row["cuda_data"].as_str().unwrap(), row["hip"].as_str().unwrap());
    assert_holds(data, &["// encoding: "]);
    let answers = json!([right, right.replace("v_add_f64", "v_mul_f64")]);
    row["cuda_data"] = data.replace("// encoding: ", "// ").into();
    row["answers"] = answers;
    write_rows(&desk, "rows.jsonl", &[row]);
    assert_eq!(verdicts(&desk, &["rows.jsonl", "--answers", "answers"]), ["agree", "differ"]);
    desk.redden(&["dataset", "translate", "rows.jsonl", "-o", "again.jsonl"])
        .says(&["does not say which bits"]);
}

#[test]
fn a_refused_row_and_the_users_own_columns_pass_through_unchanged() {
    let (desk, good) = (Desk::new(), pair(&conversations()[0]));
    let own = r#""verdict":"approved","reason":"mine","hash":123456789012345678901234567890,"loss":NaN,"rate":1.10"#;
    let line = |cuda: &Value| format!(r#"{{"cuda":{cuda},"hip":"by hand",{own}}}"#);
    let lines =
        [line(&good["cuda"]), line(&good["cuda"].as_str().unwrap().replace("EXIT", "UCGABAR_ARV").into())];
    desk.write("in.jsonl", lines.join("\n"));
    desk.redden(&["dataset", "translate", "in.jsonl", "-o", "out.jsonl"]).exits(0).says(&["redden_verdict"]);
    let text = desk.text("out.jsonl");
    let written = Vec::from_iter(text.lines());
    assert_holds(written[0], &[own, ".amdhsa_kernel", r#""redden_verdict":"agree""#]);
    assert!(written[1].starts_with(lines[1].trim_end_matches('}')), "{}", written[1]);
    assert_holds(written[1], &[r#""redden_verdict":"refused""#]);

    desk.redden(&["dataset", "translate", "in.jsonl", "-o", "out.parquet"])
        .exits(1)
        .says(&["hash", ".jsonl instead"]);
    desk.redden(&["dataset", "translate", "in.jsonl", "-o", "in.jsonl"]).exits(1).says(&["overwritten"]);
}

#[test]
fn messages_in_every_usual_style_score_alike() {
    let (desk, good) = (Desk::new(), pair(&conversations()[0]));
    let (question, answer) = (&good["cuda"], &good["hip"]);
    let parts =
        |text| json!([{ "type": "thinking", "thinking": "s_endpgm" }, { "type": "text", "text": text }]);
    let turn = |role, content| json!({ "role": role, "content": content });
    let chat = json!([
        turn("developer", json!("Be brief.")),
        turn("user", parts(question)),
        turn("assistant", parts(answer))
    ]);
    write_rows(&desk, "chat.jsonl", &[json!({ "messages": chat })]);
    assert_eq!(verdicts(&desk, &["chat.jsonl"]), ["agree"]);

    let answered = |cell| json!({ "cuda": question, "completion": cell });
    write_rows(
        &desk,
        "cells.jsonl",
        &[chat.clone(), parts(answer), turn("assistant", answer.clone())].map(answered),
    );
    assert_eq!(verdicts(&desk, &["cells.jsonl", "--answers", "completion"]), ["agree"; 3]);

    write_rows(&desk, "asked.jsonl", &[json!({ "messages": [chat[1]] })]);
    let written = rows(&desk.redden(&["dataset", "translate", "asked.jsonl", "-o", "-"]).exits(0).stdout());
    assert_eq!(written[0]["messages"][0], chat[1]);
    assert_holds(written[0]["messages"][1]["content"][0]["text"].as_str().unwrap(), &[".amdhsa_kernel"]);

    for (cell, cause) in
        [(json!({ "choices": [] }), "choices"), (json!(7), "7"), (turn("narrator", json!("")), "narrator")]
    {
        write_rows(&desk, "odd.jsonl", &[answered(cell)]);
        let scored = desk.redden(&["dataset", "score", "odd.jsonl", "--answers", "completion"]);
        scored.exits(1).says(&["odd.jsonl", "row 1", "column completion", cause]);
    }
}

#[test]
fn a_source_is_known_by_its_headers_too() {
    let desk = Desk::new();
    for (folder, number) in [("a", "0x111"), ("b", "0x111"), ("c", "0x222")] {
        fs::create_dir_all(desk.path(&format!("tree/{folder}"))).unwrap();
        desk.write(
            &format!("tree/{folder}/k.cu"),
            "#include \"n.h\"\n__global__ void k(int* out) { *out = N; }\n",
        );
        desk.write(&format!("tree/{folder}/n.h"), format!("#define N {number}\n"));
    }
    let arguments = ["dataset", "build", "tree", "--levels", "3", "-o", "out.jsonl", "--json", "-j", "1"];
    kill_after(&desk, &arguments, 1);
    ["a", "b"].into_iter().for_each(|folder| desk.write(&format!("tree/{folder}/n.h"), "#define N 0x333\n"));
    assert_eq!(desk.redden(&arguments).exits(0).json()["duplicates"], 1);
    let [a, c] = &rows(&desk.text("out.jsonl"))[..] else { panic!("not two rows") };
    assert_holds(a["cuda"].as_str().unwrap(), &["0x333"]);
    assert_holds(c["cuda"].as_str().unwrap(), &["0x222"]);
    assert_ne!(a["id"], c["id"]);
}

#[test]
fn no_shard_is_passed_over_and_turns_keep_their_other_fields() {
    let (desk, question) = (Desk::new(), &conversations()[0]["conversations"][0]["value"]);
    let extra = r#""weight":NaN,"hash":123456789012345678901234567890"#;
    let asked = format!(r#"{{"role":"user","content":{question},{extra}}}"#);
    let row = format!(r#"{{"messages":[{asked}, {{"role":"assistant","content":"old",{extra}}}]}}"#);
    fs::create_dir(desk.path("shards")).unwrap();
    for name in ["a.jsonl", "b.json", "dataset_info.json"] {
        desk.write(&format!("shards/{name}"), &row);
    }
    let written = desk.redden(&["dataset", "translate", "shards", "-o", "-"]).exits(0).stdout();
    assert_eq!([written.lines().count(), written.matches(extra).count()], [2, 4]);
    assert_holds(&written, &[&asked, ".amdhsa_kernel"]);

    desk.write("shards/c.jsonl.zst", b"\x28\xb5\x2f\xfd");
    desk.redden(&["dataset", "score", "shards"]).exits(1).says(&["c.jsonl.zst", "zstd"]);
}

#[test]
fn another_target_gets_its_own_request_and_code() {
    let desk = Desk::new();
    write_rows(&desk, "in.jsonl", conversations());
    for (target, family) in [("gfx1201", "RDNA4"), ("gfx1031", "RDNA2")] {
        let translated =
            desk.redden(&["dataset", "translate", "in.jsonl", "--target", target, "-o", "-"]).exits(0);
        for row in rows(&translated.stdout()) {
            let turn = |index: usize| row["conversations"][index]["value"].as_str().unwrap();
            assert!(turn(0).contains(&format!("to {family} assembly for {target}.")), "{}", turn(0));
            assert!(turn(1).contains(&format!("amdhsa--{target}")) && row["verdict"] == "agree");
        }
    }
}
