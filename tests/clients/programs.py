"""The real clients, each in an empty home, with the set-up that `horizon connect` prints and a made-up key."""

import json
import os
import subprocess

_KEY = "made-up-key"
_TASK = "Do the job."
_GEMINI_MODEL = "gemini-2.5-pro"


def _claude(printed, home, model, site, run):
    run(["sh", "-c", printed], {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"})
    variables = {
        "ANTHROPIC_BASE_URL": site.route(model.anthropic, "v1/messages").removesuffix("/v1/messages"),
        "ANTHROPIC_API_KEY": _KEY,
        "ENABLE_TOOL_SEARCH": "false",  # The mock does not search for its tools.
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    # The flag stands for the person's yes to the client's own question about a tool.
    return ["claude", "-p", _TASK, "--allowedTools", "mcp__horizon"], variables


def _codex(printed, home, model, site, run):
    address = site.route(model.openai, "responses").removesuffix("/responses")
    own = f"""
        model = "mock"
        model_provider = "mock"
        check_for_update_on_startup = false
        analytics.enabled = false
        feedback.enabled = false
        features = {{ apps = false, plugins = false, daemon_auto_start = false }}
        model_providers.mock = {{ name = "Mock", base_url = "{address}", env_key = "MOCK_KEY" }}
    """
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text(f"{own}\n{printed}")
    return ["codex", "exec", _TASK], {"MOCK_KEY": _KEY}


def _gemini(printed, home, model, site, run):
    path = f"v1beta/models/{_GEMINI_MODEL}:streamGenerateContent"
    own = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    }
    (home / ".gemini").mkdir()
    (home / ".gemini/settings.json").write_text(json.dumps(own | json.loads(printed)))
    variables = {
        "GOOGLE_GEMINI_BASE_URL": site.route(model.google, path).removesuffix(f"/{path}"),
        "GEMINI_API_KEY": _KEY,
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
    }
    return ["gemini", "-m", _GEMINI_MODEL, "--approval-mode", "yolo", "-p", _TASK], variables


PROGRAMS = {"claude": _claude, "codex": _codex, "gemini": _gemini}


def run_client(client, printed, model, site, home, folder):
    """Has the client work in `folder` until the model is done."""

    def run(words, variables):
        environment = {"PATH": os.environ["PATH"], "HOME": str(home), **variables}
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": 100}
        done = subprocess.run(words, env=environment, cwd=folder, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    home.mkdir()
    return run(*PROGRAMS[client](printed, home, model, site, run))
