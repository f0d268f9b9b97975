"""A watch ends early only if all of an action's work was traced."""

MAY_GO_ON = """
export function run(target) {
  ask("begin");
  target.click();
  const { awaitsPaint } = ask("report");
  ask("end");
  return awaitsPaint;
}
"""


def test_the_probe_tells_of_work_that_it_cannot_follow(table):
    handlers = {
        "this.textContent = 'Done'": False,
        "indexedDB.open('shop')": True,
        "new Worker('data:text/javascript,').postMessage(1)": True,
        "requestIdleCallback(() => {})": True,
        "new FileReader().readAsText(new Blob(['a']))": True,
        "new MessageChannel().port1.postMessage(1)": True,
    }
    table(MAY_GO_ON, [(f'<button onclick="{handler}">Go</button>', told) for handler, told in handlers.items()])
