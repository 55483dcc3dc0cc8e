"""What a scripted reviewer says."""

import json


def finding(file, line, problem, severity="serious"):
    return {"file": file, "line": line, "severity": severity, "problem": problem}


def reply(*findings):
    return f"I have read the change.\n\n```json\n{json.dumps({'findings': findings})}\n```"
