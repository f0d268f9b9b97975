// The page's half of the `table` fixture in conftest.py. It runs in the library's private world.

function show(markup) {
  document.body = document.createElement("body");
  document.body.setHTMLUnsafe(markup);
  scrollTo(0, 0);
  // Parsed scripts do not run, but new ones do, in the page's world. The braces let cases reuse a name.
  for (const parsed of document.body.querySelectorAll("script:not([type])")) {
    const script = document.createElement("script");
    script.text = `{${parsed.text}\n}`;
    parsed.replaceWith(script);
  }
}

async function runCase(loadModule, [markup, ...given]) {
  show(markup);
  const { run, hearProbe } = loadModule();
  hearProbe();
  const target = document.querySelector("[data-target]") ?? document.body.firstElementChild;
  try {
    return await run(target, ...given);
  } catch (error) {
    return { thrown: error.message };
  }
}

globalThis.runCases = async (loadModule, cases) => {
  const results = [];
  for (const one of cases) results.push(await runCase(loadModule, one));
  return JSON.stringify(results);
};
