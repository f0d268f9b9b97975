"""Counts tokens."""

import json
import subprocess
from statistics import median

from tests.benchmarks.peers.products import MODULES

COUNT = """const encoding = require("js-tiktoken").getEncoding("cl100k_base");
const texts = JSON.parse(require("fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(texts.map((text) => encoding.encode(text, [], []).length)));"""


def tokens(texts):
    """The median of the texts' counts."""
    counted = subprocess.check_output(["node", "-e", COUNT], input=json.dumps(texts), text=True, cwd=MODULES.parent)
    return median(json.loads(counted))
