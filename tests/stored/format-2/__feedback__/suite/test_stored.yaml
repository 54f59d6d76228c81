# Model calls recorded by feedback-lab. Add to them with: pytest --feedback-record
format: 2
notes:
  models:
    adopted: {}
    agents:
      agent.py:answer:
        digest: 457497d11964d2f0af20b77a7c1ae29c
        parts:
          answer(): 96a6f3ab
  texts:
    17aa327cc179211073698084b8947611: 'met: bravo was looked for at 1798224889.931572'
    22d2f814191ca6e4e9ee7e799fff749a: 'not met: bravo was looked for at 1798224889.887798'
    35a307da62c3ba4ec9b4736e85bd96e8: 'not met: bravo was looked for at 1798224889.906343'
calls:
- call: {task: one, repeat: 1, role: actor, attempt: 1, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: 465e896e79b674359da9757d262450a2, input_tokens: 3, output_tokens: 2, estimated: true, cost: 0.0}
  prompt:
  - user: Task one.
  reply: alpha
- call: {task: one, repeat: 1, role: critic, attempt: 1, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: f44e590998bebe26bec6d0b14ef7d2e6, input_tokens: 183, output_tokens: 3, estimated: true, cost: 0.0}
  prompt:
  - user: |-
      <task>
      Task one.
      </task>

      <answer>
      alpha
      </answer>

      <results>
      PASSED: Contains "alpha"
      FAILED: Its detail differs at each run, so a recording has to keep it.
        Found: bravo was looked for at 1798224889.887798
      </results>

      The answer above was written for the task above, and these are the results of checking it. Its author has not seen the results.

      Write feedback that lets the author pass next time:
      - For each failed requirement, say what is wrong in the answer and what to change. Where failures share a cause, name the cause.
      - If a change could break something that passed, say what to keep.
      - Add no demands of your own.

      Do not write the corrected answer. Reply with the feedback alone, as briefly as covers every failure.
  reply: alpha bravo
- call: {task: one, repeat: 1, role: history, attempt: 1, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: 3e5f759d324a55856161ae3d2eb191fa, input_tokens: 154, output_tokens: 2, estimated: true, cost: 0.0}
  prompt:
  - user: |-
      <task>
      Task one.
      </task>

      <attempt number="1">
      alpha
      </attempt>
      <feedback>
      Your answer did not pass.
      </feedback>

      None of the attempts above passed. Their author will try again, seeing the task and your summary in place of these attempts and their feedback.

      Summarise what the author needs to know:
      - what was tried, and which parts drew no complaint;
      - each complaint that is still open, with its exact numbers, names and wording;
      - each complaint that was fixed, so that the fault does not return.

      Use only what is above. Do not solve the task or add advice. Reply with the summary alone, in at most 200 words.
  reply: alpha
- call: {task: one, repeat: 1, role: history, attempt: 1, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: b686b2e4f05fa3034f2f795a5fdfebb5, input_tokens: 189, output_tokens: 3, estimated: true, cost: 0.0}
  prompt:
  - user: |-
      <task>
      Task one.
      </task>

      <attempt number="1">
      alpha
      </attempt>
      <feedback>
      Your answer did not pass. It failed these requirements:
      - Its detail differs at each run, so a recording has to keep it.
        bravo was looked for at 1798224889.887798
      </feedback>

      None of the attempts above passed. Their author will try again, seeing the task and your summary in place of these attempts and their feedback.

      Summarise what the author needs to know:
      - what was tried, and which parts drew no complaint;
      - each complaint that is still open, with its exact numbers, names and wording;
      - each complaint that was fixed, so that the fault does not return.

      Use only what is above. Do not solve the task or add advice. Reply with the summary alone, in at most 200 words.
  reply: alpha bravo
- call: {task: one, repeat: 1, role: history, attempt: 1, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: ee015509e72fcb9b03dd5dde3039c4fe, input_tokens: 157, output_tokens: 3, estimated: true, cost: 0.0}
  prompt:
  - user: |-
      <task>
      Task one.
      </task>

      <attempt number="1">
      alpha
      </attempt>
      <feedback>
      Your answer did not pass.

      alpha bravo
      </feedback>

      None of the attempts above passed. Their author will try again, seeing the task and your summary in place of these attempts and their feedback.

      Summarise what the author needs to know:
      - what was tried, and which parts drew no complaint;
      - each complaint that is still open, with its exact numbers, names and wording;
      - each complaint that was fixed, so that the fault does not return.

      Use only what is above. Do not solve the task or add advice. Reply with the summary alone, in at most 200 words.
  reply: alpha bravo
- call: {task: one, repeat: 1, role: actor, attempt: 2, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: 2ba7fbfbf1286c94008da14b1b336b4b, input_tokens: 3, output_tokens: 2, estimated: true, cost: 0.0}
  prompt:
  - user: Task one.
  reply: alpha
- call: {task: one, repeat: 1, role: actor, attempt: 2, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: 370efeddaa2b8b23348517287ed569f8, input_tokens: 61, output_tokens: 3, estimated: true, cost: 0.0}
  prompt:
  - user: Task one.
  - assistant: alpha
  - user: |-
      Your answer did not pass. It failed these requirements:
      - Its detail differs at each run, so a recording has to keep it.
        bravo was looked for at 1798224889.887798

      Reply with a complete revised answer, and nothing else.
  reply: alpha bravo
- call: {task: one, repeat: 1, role: actor, attempt: 2, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: 420da2de9014336502ed58a916f9852b, input_tokens: 36, output_tokens: 3, estimated: true, cost: 0.0}
  prompt:
  - user: |-
      Task one.

      Your earlier attempts at this did not pass. A summary of them:
      alpha bravo

      Reply with a complete revised answer, and nothing else.
  reply: alpha bravo
- call: {task: one, repeat: 1, role: actor, attempt: 2, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: 768a8a2174bd556025134553fd7ac69e, input_tokens: 34, output_tokens: 2, estimated: true, cost: 0.0}
  prompt:
  - user: &64c6311994f1 |-
      Task one.

      Your earlier attempts at this did not pass. A summary of them:
      alpha

      Reply with a complete revised answer, and nothing else.
  reply: alpha
- call: {task: one, repeat: 1, role: actor, attempt: 2, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: 7fdabff2327337849f2a4307ad83d1b5, input_tokens: 26, output_tokens: 2, estimated: true, cost: 0.0}
  prompt:
  - user: Task one.
  - assistant: alpha
  - user: &d9f007ca1053 |-
      Your answer did not pass.

      Reply with a complete revised answer, and nothing else.
  reply: alpha
- call: {task: one, repeat: 1, role: actor, attempt: 2, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: c1d847a1346d65807457db0a53ea4872, input_tokens: 29, output_tokens: 3, estimated: true, cost: 0.0}
  prompt:
  - user: Task one.
  - assistant: alpha
  - user: &f704045d139a |-
      Your answer did not pass.

      alpha bravo

      Reply with a complete revised answer, and nothing else.
  reply: alpha bravo
- call: {task: one, repeat: 1, role: history, attempt: 2, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: ed23f517b033c43f963eee589156fadb, input_tokens: 176, output_tokens: 2, estimated: true, cost: 0.0}
  prompt:
  - user: |-
      <task>
      Task one.
      </task>

      <attempt number="1">
      alpha
      </attempt>
      <feedback>
      Your answer did not pass.
      </feedback>

      <attempt number="2">
      alpha
      </attempt>
      <feedback>
      Your answer did not pass.
      </feedback>

      None of the attempts above passed. Their author will try again, seeing the task and your summary in place of these attempts and their feedback.

      Summarise what the author needs to know:
      - what was tried, and which parts drew no complaint;
      - each complaint that is still open, with its exact numbers, names and wording;
      - each complaint that was fixed, so that the fault does not return.

      Use only what is above. Do not solve the task or add advice. Reply with the summary alone, in at most 200 words.
  reply: alpha
- call: {task: one, repeat: 1, role: actor, attempt: 3, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: 50aaee5397022cafc83d7b95873ecd7b, input_tokens: 3, output_tokens: 2, estimated: true, cost: 0.0}
  prompt:
  - user: Task one.
  reply: alpha
- call: {task: one, repeat: 1, role: actor, attempt: 3, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: 828d3a96f1e0b7feeb45e24b8fcf740f, input_tokens: 49, output_tokens: 2, estimated: true, cost: 0.0}
  prompt:
  - user: Task one.
  - assistant: alpha
  - user: *d9f007ca1053
  - assistant: alpha
  - user: *d9f007ca1053
  reply: alpha
- call: {task: one, repeat: 1, role: actor, attempt: 3, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: eceda9dc77f73b2d584595516a3c1d91, input_tokens: 34, output_tokens: 2, estimated: true, cost: 0.0}
  prompt:
  - user: *64c6311994f1
  reply: alpha
- call: {task: two, repeat: 1, role: actor, attempt: 1, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: 81280e6a9d6d51f9e10d7775776ce4f9, input_tokens: 3, output_tokens: 2, estimated: true, cost: 0.0}
  prompt:
  - user: Task two.
  reply: alpha
- call: {task: two, repeat: 1, role: critic, attempt: 1, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: 75c163cda8e2693c400f7ee1165631ce, input_tokens: 183, output_tokens: 3, estimated: true, cost: 0.0}
  prompt:
  - user: &ef8b68020e15 |-
      <task>
      Task two.
      </task>

      <answer>
      alpha
      </answer>

      <results>
      PASSED: Contains "alpha"
      FAILED: Its detail differs at each run, so a recording has to keep it.
        Found: bravo was looked for at 1798224889.906343
      </results>

      The answer above was written for the task above, and these are the results of checking it. Its author has not seen the results.

      Write feedback that lets the author pass next time:
      - For each failed requirement, say what is wrong in the answer and what to change. Where failures share a cause, name the cause.
      - If a change could break something that passed, say what to keep.
      - Add no demands of your own.

      Do not write the corrected answer. Reply with the feedback alone, as briefly as covers every failure.
  reply: alpha bravo
- call: {task: two, repeat: 1, role: history, attempt: 1, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: 3fcacc89839541e47918973016440014, input_tokens: 154, output_tokens: 2, estimated: true, cost: 0.0}
  prompt:
  - user: |-
      <task>
      Task two.
      </task>

      <attempt number="1">
      alpha
      </attempt>
      <feedback>
      Your answer did not pass.
      </feedback>

      None of the attempts above passed. Their author will try again, seeing the task and your summary in place of these attempts and their feedback.

      Summarise what the author needs to know:
      - what was tried, and which parts drew no complaint;
      - each complaint that is still open, with its exact numbers, names and wording;
      - each complaint that was fixed, so that the fault does not return.

      Use only what is above. Do not solve the task or add advice. Reply with the summary alone, in at most 200 words.
  reply: alpha
- call: {task: two, repeat: 1, role: history, attempt: 1, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: 78dd008a156c1ea711110e467f62eb5b, input_tokens: 157, output_tokens: 3, estimated: true, cost: 0.0}
  prompt:
  - user: |-
      <task>
      Task two.
      </task>

      <attempt number="1">
      alpha
      </attempt>
      <feedback>
      Your answer did not pass.

      alpha bravo
      </feedback>

      None of the attempts above passed. Their author will try again, seeing the task and your summary in place of these attempts and their feedback.

      Summarise what the author needs to know:
      - what was tried, and which parts drew no complaint;
      - each complaint that is still open, with its exact numbers, names and wording;
      - each complaint that was fixed, so that the fault does not return.

      Use only what is above. Do not solve the task or add advice. Reply with the summary alone, in at most 200 words.
  reply: alpha bravo
- call: {task: two, repeat: 1, role: history, attempt: 1, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: 9c712e2c19d14fa1fdf489b8320b4824, input_tokens: 189, output_tokens: 3, estimated: true, cost: 0.0}
  prompt:
  - user: |-
      <task>
      Task two.
      </task>

      <attempt number="1">
      alpha
      </attempt>
      <feedback>
      Your answer did not pass. It failed these requirements:
      - Its detail differs at each run, so a recording has to keep it.
        bravo was looked for at 1798224889.906343
      </feedback>

      None of the attempts above passed. Their author will try again, seeing the task and your summary in place of these attempts and their feedback.

      Summarise what the author needs to know:
      - what was tried, and which parts drew no complaint;
      - each complaint that is still open, with its exact numbers, names and wording;
      - each complaint that was fixed, so that the fault does not return.

      Use only what is above. Do not solve the task or add advice. Reply with the summary alone, in at most 200 words.
  reply: alpha bravo
- call: {task: two, repeat: 1, role: actor, attempt: 2, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: 38dc44503cf0636e0dff1d9cbb07ee60, input_tokens: 26, output_tokens: 2, estimated: true, cost: 0.0}
  prompt:
  - user: Task two.
  - assistant: alpha
  - user: *d9f007ca1053
  reply: alpha
- call: {task: two, repeat: 1, role: actor, attempt: 2, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: 6e0e2a6461a80e60d9819cd247a9ec13, input_tokens: 3, output_tokens: 2, estimated: true, cost: 0.0}
  prompt:
  - user: Task two.
  reply: alpha
- call: {task: two, repeat: 1, role: actor, attempt: 2, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: ac90c2aa163fddc25c8c6e5baccdfc79, input_tokens: 34, output_tokens: 2, estimated: true, cost: 0.0}
  prompt:
  - user: &27ce7d638cbd |-
      Task two.

      Your earlier attempts at this did not pass. A summary of them:
      alpha

      Reply with a complete revised answer, and nothing else.
  reply: alpha
- call: {task: two, repeat: 1, role: actor, attempt: 2, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: b622bb6c9d57ac20d17cdf711f7ab512, input_tokens: 36, output_tokens: 2, estimated: true, cost: 0.0}
  prompt:
  - user: &760467a6e9f1 |-
      Task two.

      Your earlier attempts at this did not pass. A summary of them:
      alpha bravo

      Reply with a complete revised answer, and nothing else.
  reply: alpha
- call: {task: two, repeat: 1, role: actor, attempt: 2, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: c0c14b4ae2a7d89bf91121ae1a820f97, input_tokens: 61, output_tokens: 2, estimated: true, cost: 0.0}
  prompt:
  - user: Task two.
  - assistant: alpha
  - user: &141476fb3d0f |-
      Your answer did not pass. It failed these requirements:
      - Its detail differs at each run, so a recording has to keep it.
        bravo was looked for at 1798224889.906343

      Reply with a complete revised answer, and nothing else.
  reply: alpha
- call: {task: two, repeat: 1, role: actor, attempt: 2, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: c9a28227535161b41bd7339e97b1e4fb, input_tokens: 29, output_tokens: 2, estimated: true, cost: 0.0}
  prompt:
  - user: Task two.
  - assistant: alpha
  - user: *f704045d139a
  reply: alpha
- call: {task: two, repeat: 1, role: critic, attempt: 2, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: 1d86941263ca0630a25010f1f9a1eecd, input_tokens: 183, output_tokens: 3, estimated: true, cost: 0.0}
  prompt:
  - user: *ef8b68020e15
  reply: alpha bravo
- call: {task: two, repeat: 1, role: history, attempt: 2, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: 743b907f7ee86c1a21f04a249e8c06e6, input_tokens: 176, output_tokens: 2, estimated: true, cost: 0.0}
  prompt:
  - user: |-
      <task>
      Task two.
      </task>

      <attempt number="1">
      alpha
      </attempt>
      <feedback>
      Your answer did not pass.
      </feedback>

      <attempt number="2">
      alpha
      </attempt>
      <feedback>
      Your answer did not pass.
      </feedback>

      None of the attempts above passed. Their author will try again, seeing the task and your summary in place of these attempts and their feedback.

      Summarise what the author needs to know:
      - what was tried, and which parts drew no complaint;
      - each complaint that is still open, with its exact numbers, names and wording;
      - each complaint that was fixed, so that the fault does not return.

      Use only what is above. Do not solve the task or add advice. Reply with the summary alone, in at most 200 words.
  reply: alpha
- call: {task: two, repeat: 1, role: history, attempt: 2, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: 8ef842f61ddf2add5a4edead10918f53, input_tokens: 182, output_tokens: 3, estimated: true, cost: 0.0}
  prompt:
  - user: |-
      <task>
      Task two.
      </task>

      <attempt number="1">
      alpha
      </attempt>
      <feedback>
      Your answer did not pass.

      alpha bravo
      </feedback>

      <attempt number="2">
      alpha
      </attempt>
      <feedback>
      Your answer did not pass.

      alpha bravo
      </feedback>

      None of the attempts above passed. Their author will try again, seeing the task and your summary in place of these attempts and their feedback.

      Summarise what the author needs to know:
      - what was tried, and which parts drew no complaint;
      - each complaint that is still open, with its exact numbers, names and wording;
      - each complaint that was fixed, so that the fault does not return.

      Use only what is above. Do not solve the task or add advice. Reply with the summary alone, in at most 200 words.
  reply: alpha bravo
- call: {task: two, repeat: 1, role: history, attempt: 2, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: ec0a441dd9e6871c8f1f17ddef7f4f58, input_tokens: 245, output_tokens: 3, estimated: true, cost: 0.0}
  prompt:
  - user: |-
      <task>
      Task two.
      </task>

      <attempt number="1">
      alpha
      </attempt>
      <feedback>
      Your answer did not pass. It failed these requirements:
      - Its detail differs at each run, so a recording has to keep it.
        bravo was looked for at 1798224889.906343
      </feedback>

      <attempt number="2">
      alpha
      </attempt>
      <feedback>
      Your answer did not pass. It failed these requirements:
      - Its detail differs at each run, so a recording has to keep it.
        bravo was looked for at 1798224889.906343
      </feedback>

      None of the attempts above passed. Their author will try again, seeing the task and your summary in place of these attempts and their feedback.

      Summarise what the author needs to know:
      - what was tried, and which parts drew no complaint;
      - each complaint that is still open, with its exact numbers, names and wording;
      - each complaint that was fixed, so that the fault does not return.

      Use only what is above. Do not solve the task or add advice. Reply with the summary alone, in at most 200 words.
  reply: alpha bravo
- call: {task: two, repeat: 1, role: actor, attempt: 3, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: a7be8eaeb30d74f07a74185699d58890, input_tokens: 34, output_tokens: 2, estimated: true, cost: 0.0}
  prompt:
  - user: *27ce7d638cbd
  reply: alpha
- call: {task: two, repeat: 1, role: actor, attempt: 3, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: aca9f81ec21ab9541209cf1b9f079747, input_tokens: 3, output_tokens: 2, estimated: true, cost: 0.0}
  prompt:
  - user: Task two.
  reply: alpha
- call: {task: two, repeat: 1, role: actor, attempt: 3, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: bfab2e834758837bab2db754f65080ba, input_tokens: 55, output_tokens: 2, estimated: true, cost: 0.0}
  prompt:
  - user: Task two.
  - assistant: alpha
  - user: *f704045d139a
  - assistant: alpha
  - user: *f704045d139a
  reply: alpha
- call: {task: two, repeat: 1, role: actor, attempt: 3, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: d59a6adcfdac7ebdd4ad266844a9db06, input_tokens: 36, output_tokens: 2, estimated: true, cost: 0.0}
  prompt:
  - user: *760467a6e9f1
  reply: alpha
- call: {task: two, repeat: 1, role: actor, attempt: 3, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: db8258406ba30c897a27352f5aca7f56, input_tokens: 49, output_tokens: 2, estimated: true, cost: 0.0}
  prompt:
  - user: Task two.
  - assistant: alpha
  - user: *d9f007ca1053
  - assistant: alpha
  - user: *d9f007ca1053
  reply: alpha
- call: {task: two, repeat: 1, role: actor, attempt: 3, model: 'agent.py:answer', identity: 75646e78de536e9a0cc547b46fdc848a, key: dc01818bdfe716c9bbf7a10020f14053, input_tokens: 119, output_tokens: 2, estimated: true, cost: 0.0}
  prompt:
  - user: Task two.
  - assistant: alpha
  - user: *141476fb3d0f
  - assistant: alpha
  - user: *141476fb3d0f
  reply: alpha
