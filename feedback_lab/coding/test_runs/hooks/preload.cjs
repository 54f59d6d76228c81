// Loaded by every Node.js of a command. It asks a test runner for its results, and fails an early exit.
const fs = require("fs");
const path = require("path");

const [workspace, ...edited] = JSON.parse(fs.readFileSync(path.join(__dirname, "files.json"), "utf8"));
const script = fs.existsSync(process.argv[1] || "") ? fs.realpathSync(process.argv[1]) : "";
const wanted = process.env.FEEDBACK_LAB_REPORT;

function given(pattern) {
  return process.argv.slice(2).some((word) => pattern.test(word));
}

// The file stays empty if the process ends before the runner does. A runner that a test starts does not report.
function newReport(runner) {
  const folder = path.join(__dirname, "results");
  const file = path.join(folder, `${String(fs.readdirSync(folder).length).padStart(4, "0")}-${process.pid}.${runner}`);
  fs.writeFileSync(file, "");
  delete process.env.FEEDBACK_LAB_REPORT;
  return file;
}

function addOptions(...options) {
  const end = process.argv.indexOf("--");
  process.argv.splice(end < 0 ? process.argv.length : end, 0, ...options);
}

// Jest writes no results once it has bailed out.
function dropBail() {
  const at = process.argv.findIndex((word) => /^(-b|--bail(=.*)?)$/.test(word));
  if (at >= 0) process.argv.splice(at, /^(\d+|true|false)$/.test(process.argv[at + 1]) ? 2 : 1);
  addOptions("--bail=0");
}

function failAnEarlyExit() {
  const exit = process.exit;
  process.exit = (...status) => {
    const caller = String(new Error().stack).split("\n")[2] || "";
    const file = edited.find((name) => decodeURI(caller.replace(/%(?![0-9A-F]{2})/g, "%25")).includes(`${name}:`));
    if (!file || Number(status[0] || process.exitCode || 0)) return exit.apply(process, status);
    fs.writeSync(2, `${file} ended the process before the tests had finished.\n`);
    return exit.call(process, 1);
  };
}

const runsTests = wanted && !given(/^(--(version|help|listTests|showConfig|clearCache|output-?[Ff]ile.*|json)|list|bench)$/);
if (/\/(jest(-cli)?\/bin\/jest|react-scripts\/scripts\/test)\.js$/.test(script)) {
  if (runsTests) {
    dropBail();
    addOptions("--json", `--outputFile=${newReport("jest")}`);
  }
} else if (script.endsWith("/vitest/vitest.mjs")) {
  // These options replace the reporters of the project's settings, whose results the task may rely on.
  if (runsTests && wanted === "needed") {
    const usual = given(/^--reporter/) ? [] : ["--reporter=default"];
    addOptions(...usual, "--reporter=json", `--outputFile.json=${newReport("vitest")}`);
  }
} else if (wanted || process.env.NODE_TEST_CONTEXT || process.execArgv.includes("--test-reporter=tap")) {
  const name = script.startsWith(workspace) ? script.slice(workspace.length) : path.basename(script);
  if (/test|spec|check|mocha|tape|jasmine/.test(name) && !edited.includes(script)) failAnEarlyExit();
}
