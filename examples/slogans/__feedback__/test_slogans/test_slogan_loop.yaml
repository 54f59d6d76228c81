# Model calls recorded by feedback-lab. Add to them with: pytest --feedback-record
format: 1
calls:
- call: {task: airline, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 119f6666f9a31e976123dbd80587fc65, input_tokens: 48, output_tokens: 25, cache_read_tokens: 29, cost: 0.0}
  prompt:
  - user: &d85a564b757b Write one short slogan for an airline. Use the words "world" and "comfort".
  reply: &53c410ad0af5 '"Flying to the world with your comfort, at the comfort of the airline, at the comfort of the world."'
- call: {task: airline, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 3f0883fd246e847787d2ef88800830d1, input_tokens: 116, output_tokens: 21, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *d85a564b757b
  - assistant: *53c410ad0af5
  - user: &60b23e333aac |-
      Your answer did not pass. It failed these requirements:
      - Use at most 10 words
        has 19 words

      Write a new slogan.
  reply: &78dcaa19ee8b '"Traveling to the world at the comfort of the airline, at the comfort of the world."'
- call: {task: airline, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 712c67838d42ff5c9ac8bc9b25d5d4b3, input_tokens: 96, output_tokens: 15, cache_read_tokens: 72, cost: 0.0}
  prompt:
  - user: *d85a564b757b
  - assistant: *53c410ad0af5
  - user: &253619075884 |-
      Your answer did not pass.

      Write a new slogan.
  reply: '"Comfortable on the plane, yet travel to the world."'
- call: {task: airline, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 161ef8df22e08eb92d82a69a4c91778f, input_tokens: 180, output_tokens: 18, cache_read_tokens: 136, cost: 0.0}
  prompt:
  - user: *d85a564b757b
  - assistant: *53c410ad0af5
  - user: *60b23e333aac
  - assistant: *78dcaa19ee8b
  - user: |-
      Your answer did not pass. It failed these requirements:
      - Use at most 10 words
        has 16 words

      Write a new slogan.
  reply: '"Comfort at the comfort of the airline, with the comfort of the world."'
- call: {task: bakery, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: dcba3f41164c8965a3f808bf9ea2fd2e, input_tokens: 49, output_tokens: 17, cost: 0.0}
  prompt:
  - user: &cdc8d109ca52 Write one short slogan for a bakery. Use the words "bread" and "morning".
  reply: &5252f0b7e1c7 '"A warm loaf of bread and the start of a new day awaits!"'
- call: {task: bakery, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 4ff3f3277b0740731f64f88afe7dac17, input_tokens: 88, output_tokens: 15, cache_read_tokens: 52, cost: 0.0}
  prompt:
  - user: *cdc8d109ca52
  - assistant: *5252f0b7e1c7
  - user: *253619075884
  reply: &b9920bc5722a '"The sweet taste of fresh bread and a start to the day!"'
- call: {task: bakery, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: df6662d0a33d2c0c6d379f34d85a2c58, input_tokens: 132, output_tokens: 12, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *cdc8d109ca52
  - assistant: *5252f0b7e1c7
  - user: &0b0f48fadba8 |-
      Your answer did not pass. It failed these requirements:
      - Use the word "morning"
        has no match
      - Use at most 10 words
        has 13 words
      - Use no exclamation mark
        contains "!"

      Write a new slogan.
  reply: '"Bread, a warm start to the day"'
- call: {task: bakery, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 2dbec22ec649d5106b9a251720b6f148, input_tokens: 126, output_tokens: 18, cache_read_tokens: 102, cost: 0.0}
  prompt:
  - user: *cdc8d109ca52
  - assistant: *5252f0b7e1c7
  - user: *253619075884
  - assistant: *b9920bc5722a
  - user: *253619075884
  reply: '"Bread and a bright start to the day – ready for a busy morning!"'
- call: {task: bakery, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 5c48e1844fa48e84a37c32ba5367ab9c, input_tokens: 185, output_tokens: 12, cache_read_tokens: 143, cost: 0.0}
  prompt:
  - user: *cdc8d109ca52
  - assistant: *5252f0b7e1c7
  - user: *0b0f48fadba8
  - assistant: '"Bread, a warm start to the day"'
  - user: |-
      Your answer did not pass. It failed these requirements:
      - Use the word "morning"
        has no match

      Write a new slogan.
  reply: '"A warm loaf of bread to start the day"'
- call: {task: bank, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 91a0a4368f215f558ef86591e8190158, input_tokens: 48, output_tokens: 7, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: &dd50a8054eff Write one short slogan for a bank. Use the words "money" and "safe".
  reply: '"Safe in the Safe"'
- call: {task: bank, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: ae5080830fa8584bbeade857592d7494, input_tokens: 95, output_tokens: 9, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *dd50a8054eff
  - assistant: '"Safe in the Safe"'
  - user: |-
      Your answer did not pass. It failed these requirements:
      - Use the word "money"
        has no match

      Write a new slogan.
  reply: '"Money is Safe in Your Hands"'
- call: {task: bank, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: ba04dde2c53b3769e65a5c26a58fc504, input_tokens: 78, output_tokens: 6, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *dd50a8054eff
  - assistant: '"Safe in the Safe"'
  - user: *253619075884
  reply: '"Money and Security"'
- call: {task: bank, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 6a40e9db5b79714ec035f26bc7ef3ac1, input_tokens: 107, output_tokens: 7, cache_read_tokens: 83, cost: 0.0}
  prompt:
  - user: *dd50a8054eff
  - assistant: '"Safe in the Safe"'
  - user: *253619075884
  - assistant: '"Money and Security"'
  - user: *253619075884
  reply: '"Trust in Your Money"'
- call: {task: barber, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 7c3dc9a7746e463ca1d0ea0b71cc535e, input_tokens: 49, output_tokens: 8, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: &d0eed2035f66 Write one short slogan for a barber. Use the words "sharp" and "style".
  reply: '"A razor edge of beauty"'
- call: {task: barber, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 13a671d81a065606b879e6a36de0618a, input_tokens: 80, output_tokens: 11, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *d0eed2035f66
  - assistant: '"A razor edge of beauty"'
  - user: *253619075884
  reply: '"Excellence, sharpness, style"'
- call: {task: barber, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: dbbd4c54216e50c10aa59802aaa9dcda, input_tokens: 109, output_tokens: 8, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *d0eed2035f66
  - assistant: '"A razor edge of beauty"'
  - user: &efb3b1401384 |-
      Your answer did not pass. It failed these requirements:
      - Use the word "sharp"
        has no match
      - Use the word "style"
        has no match

      Write a new slogan.
  reply: '"A sharp edge to beauty"'
- call: {task: barber, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 810a48cc0351883a7bbb41591a79522c, input_tokens: 157, output_tokens: 8, cache_read_tokens: 116, cost: 0.0}
  prompt:
  - user: *d0eed2035f66
  - assistant: '"A razor edge of beauty"'
  - user: *efb3b1401384
  - assistant: '"A sharp edge to beauty"'
  - user: |-
      Your answer did not pass. It failed these requirements:
      - Use the word "style"
        has no match

      Write a new slogan.
  reply: '"A sharp edge to beauty"'
- call: {task: bikes, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 75b0997da4c43caf78c2ac80df6fd416, input_tokens: 49, output_tokens: 17, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: &6c94dc287dcf Write one short slogan for a bike shop. Use the words "ride" and "city".
  reply: &bd8ae3231a1f '"Bike for the ride and the city, one pedal at a time!"'
- call: {task: bikes, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 2155d3783301bdecdc5844f82d2cbd71, input_tokens: 89, output_tokens: 26, cache_read_tokens: 65, cost: 0.0}
  prompt:
  - user: *6c94dc287dcf
  - assistant: *bd8ae3231a1f
  - user: *253619075884
  reply: &1c60ade3b84b '"Bike for the ride and the city, one pedal at a time – 100% authentic and real!"'
- call: {task: bikes, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 5f379177a23743774f8ab596c5959f58, input_tokens: 120, output_tokens: 29, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *6c94dc287dcf
  - assistant: *bd8ae3231a1f
  - user: &fc1b412e84b6 |-
      Your answer did not pass. It failed these requirements:
      - Use at most 10 words
        has 12 words
      - Use no exclamation mark
        contains "!"

      Write a new slogan.
  reply: &952a03e6cfe4 '"Bike for the ride and the city, one pedal at a time, with Hugging Face and Smol LM at your side"'
- call: {task: bikes, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 200e4b312a9f39a935b1a636916679b3, input_tokens: 138, output_tokens: 38, cache_read_tokens: 114, cost: 0.0}
  prompt:
  - user: *6c94dc287dcf
  - assistant: *bd8ae3231a1f
  - user: *253619075884
  - assistant: *1c60ade3b84b
  - user: *253619075884
  reply: '"Bike for the ride and the city, one pedal at a time – 100% authentic and real – a chance to be part of the city''s bike journey"'
- call: {task: bikes, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: b81dcbb9de5b7561ac4904751c965c0a, input_tokens: 192, output_tokens: 29, cache_read_tokens: 148, cost: 0.0}
  prompt:
  - user: *6c94dc287dcf
  - assistant: *bd8ae3231a1f
  - user: *fc1b412e84b6
  - assistant: *952a03e6cfe4
  - user: |-
      Your answer did not pass. It failed these requirements:
      - Use at most 10 words
        has 21 words

      Write a new slogan.
  reply: *952a03e6cfe4
- call: {task: cafe, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 427dfdb2810ad1a933a29f9391bb0561, input_tokens: 51, output_tokens: 15, cost: 0.0}
  prompt:
  - user: Write one short slogan for a cafe. Use the words "coffee" and "friends".
  reply: '"Coffee & Friends, where our coffee is for your friend."'
- call: {task: campsite, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 49e79169cebbbe2f4d63c6d090b9ea66, input_tokens: 50, output_tokens: 21, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: &a24c4d385c25 Write one short slogan for a campsite. Use the words "stars" and "tent".
  reply: &36358ea4e0cc '"Stay safe, enjoy your time, and don''t forget to take in the starry night!"'
- call: {task: campsite, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 4382440ed33e73c26c5dd3ad16b2b8e6, input_tokens: 150, output_tokens: 23, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *a24c4d385c25
  - assistant: *36358ea4e0cc
  - user: &cc7ea0a179f4 |-
      Your answer did not pass. It failed these requirements:
      - Use the word "stars"
        has no match
      - Use the word "tent"
        has no match
      - Use at most 10 words
        has 14 words
      - Use no exclamation mark
        contains "!"

      Write a new slogan.
  reply: &94147848bc8f '"Stay safe, enjoy your time, and don''t forget to take in the stars and enjoy your tent!"'
- call: {task: campsite, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: b2ea3103354467d322f08d316d21507c, input_tokens: 94, output_tokens: 17, cache_read_tokens: 70, cost: 0.0}
  prompt:
  - user: *a24c4d385c25
  - assistant: *36358ea4e0cc
  - user: *253619075884
  reply: &0668b20193ff '"Be warm, be happy, and be safe in the starry night!"'
- call: {task: campsite, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 01bc6125c361201d45f4f56ba856a8bc, input_tokens: 227, output_tokens: 23, cache_read_tokens: 172, cost: 0.0}
  prompt:
  - user: *a24c4d385c25
  - assistant: *36358ea4e0cc
  - user: *cc7ea0a179f4
  - assistant: *94147848bc8f
  - user: &be75c2558f0d |-
      Your answer did not pass. It failed these requirements:
      - Use at most 10 words
        has 17 words
      - Use no exclamation mark
        contains "!"

      Write a new slogan.
  reply: *94147848bc8f
- call: {task: campsite, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 84142917fba37ae6a82737364ae0685c, input_tokens: 134, output_tokens: 15, cache_read_tokens: 110, cost: 0.0}
  prompt:
  - user: *a24c4d385c25
  - assistant: *36358ea4e0cc
  - user: *253619075884
  - assistant: *0668b20193ff
  - user: *253619075884
  reply: '"Be safe, be warm, and enjoy the starry night!"'
- call: {task: cinema, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: a9b89d862137b877c867d7b05304b54f, input_tokens: 49, output_tokens: 12, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: &fa11142ada67 Write one short slogan for a cinema. Use the words "movie" and "popcorn".
  reply: &829ff5fccf12 '"Enjoying the Movie with a Popcorn Pop!"'
- call: {task: cinema, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: c1a84dcd338b05929c8bd37956a8d946, input_tokens: 84, output_tokens: 8, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *fa11142ada67
  - assistant: *829ff5fccf12
  - user: *253619075884
  reply: '"Popping Popcorn Movies"'
- call: {task: cinema, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: e8aeb0b288e020d1c02f4bcd9395e3ae, input_tokens: 100, output_tokens: 10, cache_read_tokens: 60, cost: 0.0}
  prompt:
  - user: *fa11142ada67
  - assistant: *829ff5fccf12
  - user: &8e15097bd04e |-
      Your answer did not pass. It failed these requirements:
      - Use no exclamation mark
        contains "!"

      Write a new slogan.
  reply: '"Enjoy Your Movie, Popcorn Time!"'
- call: {task: cinema, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 0a4bc9d9c42d609e8eff4a93ebdcddb5, input_tokens: 149, output_tokens: 10, cache_read_tokens: 109, cost: 0.0}
  prompt:
  - user: *fa11142ada67
  - assistant: *829ff5fccf12
  - user: *8e15097bd04e
  - assistant: '"Enjoy Your Movie, Popcorn Time!"'
  - user: *8e15097bd04e
  reply: '"Enjoy Your Movie, Popcorn Time!"'
- call: {task: dentist, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 0378462400ed1590c3e6abdb322b284a, input_tokens: 50, output_tokens: 10, cost: 0.0}
  prompt:
  - user: Write one short slogan for a dentist. Use the words "smile" and "gentle".
  reply: '"Smile, Gentle, Dental Care"'
- call: {task: ferry, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 8a26773610b74864042e88a35c6654b7, input_tokens: 49, output_tokens: 24, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: &0d69aecee221 Write one short slogan for a ferry. Use the words "island" and "waves".
  reply: &6998c0f45662 '"Welcome aboard, our ferry sails smoothly on the gentle waves of an island, a symbol of tranquility and freedom!"'
- call: {task: ferry, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 21eaa7ffe4c2f8688c73885d192c5d04, input_tokens: 127, output_tokens: 24, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *0d69aecee221
  - assistant: *6998c0f45662
  - user: &278b629b3bcf |-
      Your answer did not pass. It failed these requirements:
      - Use at most 10 words
        has 19 words
      - Use no exclamation mark
        contains "!"

      Write a new slogan.
  reply: *6998c0f45662
- call: {task: ferry, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: f586164f0ad04a6cf5636a7cb148c1c8, input_tokens: 96, output_tokens: 26, cache_read_tokens: 72, cost: 0.0}
  prompt:
  - user: *0d69aecee221
  - assistant: *6998c0f45662
  - user: *253619075884
  reply: &be9bdf5290ac '"Paddle towards the island, and discover the tranquility of a ferry on the waves, a symbol of peace and freedom!"'
- call: {task: ferry, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 1411b0923c8d609fff6ea19ae87ccaa9, input_tokens: 145, output_tokens: 30, cache_read_tokens: 83, cost: 0.0}
  prompt:
  - user: *0d69aecee221
  - assistant: *6998c0f45662
  - user: *253619075884
  - assistant: *be9bdf5290ac
  - user: *253619075884
  reply: '"A wave on the ferry, and a symbol of peace, an island awaits, a place where calm and freedom are just a breeze away!"'
- call: {task: ferry, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: b5627c61efb7f968a2a0fcad92b0035e, input_tokens: 205, output_tokens: 24, cache_read_tokens: 83, cost: 0.0}
  prompt:
  - user: *0d69aecee221
  - assistant: *6998c0f45662
  - user: *278b629b3bcf
  - assistant: *6998c0f45662
  - user: *278b629b3bcf
  reply: *6998c0f45662
- call: {task: florist, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 343127764715f1a37e631415e3613df0, input_tokens: 50, output_tokens: 10, cost: 0.0}
  prompt:
  - user: &422090bb0ef0 Write one short slogan for a flower shop. Use the words "roses" and "love".
  reply: '"Rose and Love: The Perfect Mix"'
- call: {task: florist, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 6ed26e8417cc5bd7f8bf34559e0ae773, input_tokens: 101, output_tokens: 10, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *422090bb0ef0
  - assistant: '"Rose and Love: The Perfect Mix"'
  - user: &b5eada7e5cfe |-
      Your answer did not pass. It failed these requirements:
      - Use the word "roses"
        has no match

      Write a new slogan.
  reply: '"Rose and Love: The Perfect Blend"'
- call: {task: florist, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: aff85ec75d0f13150714b9fed5c10a89, input_tokens: 83, output_tokens: 13, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *422090bb0ef0
  - assistant: '"Rose and Love: The Perfect Mix"'
  - user: *253619075884
  reply: '"Sweet Love: The Rose and Roses of Life"'
- call: {task: florist, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 6a5ef5158ae502a2c5ab62e5d3acecc9, input_tokens: 152, output_tokens: 11, cache_read_tokens: 110, cost: 0.0}
  prompt:
  - user: *422090bb0ef0
  - assistant: '"Rose and Love: The Perfect Mix"'
  - user: *b5eada7e5cfe
  - assistant: '"Rose and Love: The Perfect Blend"'
  - user: *b5eada7e5cfe
  reply: '"Love and Lilies: The Perfect Blend"'
- call: {task: garage, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 74342709cb379e32b28cbfda31b18b3a, input_tokens: 49, output_tokens: 16, cost: 0.0}
  prompt:
  - user: &f1b1723ded73 Write one short slogan for a car garage. Use the words "engine" and "trust".
  reply: &37b2c97c4d1a '"Trust the engine, trust the garage, and drive away with confidence!"'
- call: {task: garage, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 58ea755acf704ef4f6118cbe9a786f5a, input_tokens: 119, output_tokens: 16, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *f1b1723ded73
  - assistant: *37b2c97c4d1a
  - user: &16c92f6d413a |-
      Your answer did not pass. It failed these requirements:
      - Use at most 10 words
        has 11 words
      - Use no exclamation mark
        contains "!"

      Write a new slogan.
  reply: *37b2c97c4d1a
- call: {task: garage, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 6e62e87c5bc80076f22bf0aaf6f0eb57, input_tokens: 88, output_tokens: 16, cache_read_tokens: 64, cost: 0.0}
  prompt:
  - user: *f1b1723ded73
  - assistant: *37b2c97c4d1a
  - user: *253619075884
  reply: &9510fd5f3ae6 '"Trust the engine, trust the service, and drive away with satisfaction!"'
- call: {task: garage, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 717aabd42d37be761a73a9ba6847a7b5, input_tokens: 127, output_tokens: 16, cache_read_tokens: 103, cost: 0.0}
  prompt:
  - user: *f1b1723ded73
  - assistant: *37b2c97c4d1a
  - user: *253619075884
  - assistant: *9510fd5f3ae6
  - user: *253619075884
  reply: '"Trust the engine, trust the service, and drive away with confidence!"'
- call: {task: garage, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: f9ac4b26de4132e8260d2b51c5953893, input_tokens: 189, output_tokens: 16, cache_read_tokens: 134, cost: 0.0}
  prompt:
  - user: *f1b1723ded73
  - assistant: *37b2c97c4d1a
  - user: *16c92f6d413a
  - assistant: *37b2c97c4d1a
  - user: *16c92f6d413a
  reply: *37b2c97c4d1a
- call: {task: gym, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 03917c25e593ebd612fadcf427557f20, input_tokens: 48, output_tokens: 12, cost: 0.0}
  prompt:
  - user: Write one short slogan for a gym. Use the words "strong" and "today".
  reply: '"Today''s strongest gym, tomorrow''s strongest body"'
- call: {task: hotel, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 7a3446bb25b6b563f6a4ef90a12a992a, input_tokens: 51, output_tokens: 26, cost: 0.0}
  prompt:
  - user: &0ea1c4f096ee Write one short slogan for a seaside hotel. Use the words "beach" and "sleep".
  reply: &84888ca04905 '"Beach, sleep, and a great spot to relax – a perfect spot to unwind at our seaside hotel."'
- call: {task: hotel, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 372f0647dec36553f565355db968fc95, input_tokens: 100, output_tokens: 20, cache_read_tokens: 76, cost: 0.0}
  prompt:
  - user: *0ea1c4f096ee
  - assistant: *84888ca04905
  - user: *253619075884
  reply: &bc16349231df '"Beach, sleep, and a peaceful place to unwind – our seaside hotel."'
- call: {task: hotel, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: e8a867524060ffb749fbd84ca6f160f6, input_tokens: 120, output_tokens: 27, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *0ea1c4f096ee
  - assistant: *84888ca04905
  - user: &62b83638536c |-
      Your answer did not pass. It failed these requirements:
      - Use at most 10 words
        has 18 words

      Write a new slogan.
  reply: &cf7472fab81d '"A perfect spot to unwind and enjoy the beauty of the sea – a great spot to relax at our seaside hotel."'
- call: {task: hotel, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 3e2292ef007e56efbf04b006209f6802, input_tokens: 143, output_tokens: 20, cache_read_tokens: 119, cost: 0.0}
  prompt:
  - user: *0ea1c4f096ee
  - assistant: *84888ca04905
  - user: *253619075884
  - assistant: *bc16349231df
  - user: *253619075884
  reply: *bc16349231df
- call: {task: hotel, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 95230ad53805a60221f4840dbb66f03b, input_tokens: 215, output_tokens: 27, cache_read_tokens: 146, cost: 0.0}
  prompt:
  - user: *0ea1c4f096ee
  - assistant: *84888ca04905
  - user: *62b83638536c
  - assistant: *cf7472fab81d
  - user: |-
      Your answer did not pass. It failed these requirements:
      - Use the word "beach"
        has no match
      - Use the word "sleep"
        has no match
      - Use at most 10 words
        has 22 words

      Write a new slogan.
  reply: *cf7472fab81d
- call: {task: laundry, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 06f48e1a3049f8dd43a1d76c69d7cda1, stop: truncated, input_tokens: 48, output_tokens: 40, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: &8d75b1b4467d Write one short slogan for a laundry. Use the words "clean" and "hour".
  reply: &13fa41e96f82 |-
    SECTION 1: The slogan should start with "Song" or "Songify."

    SONG: "The Clean-Hour Laundry: A Piece of Work
- call: {task: laundry, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 09b9fcb7250e5630279d72eac77e7ce9, input_tokens: 112, output_tokens: 37, cache_read_tokens: 70, cost: 0.0}
  prompt:
  - user: *8d75b1b4467d
  - assistant: *13fa41e96f82
  - user: *253619075884
  reply: &29a3f551a47e |-
    SECTION 1: The slogan should start with "Songify."

    SONGIFY: "Songify your clean-hour laundry with our creative slogan."
- call: {task: laundry, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: c552617b870c2845d5e98b8863c1c3a3, stop: truncated, input_tokens: 132, output_tokens: 40, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *8d75b1b4467d
  - assistant: *13fa41e96f82
  - user: *62b83638536c
  reply: *13fa41e96f82
- call: {task: laundry, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: a2c23a7058c82caa9febb31cd076b996, stop: truncated, input_tokens: 216, output_tokens: 40, cache_read_tokens: 171, cost: 0.0}
  prompt:
  - user: *8d75b1b4467d
  - assistant: *13fa41e96f82
  - user: *62b83638536c
  - assistant: *13fa41e96f82
  - user: *62b83638536c
  reply: *13fa41e96f82
- call: {task: laundry, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: f9f1676ee119661c2953797b6cd1e1e0, stop: truncated, input_tokens: 172, output_tokens: 40, cache_read_tokens: 129, cost: 0.0}
  prompt:
  - user: *8d75b1b4467d
  - assistant: *13fa41e96f82
  - user: *253619075884
  - assistant: *29a3f551a47e
  - user: *253619075884
  reply: |-
    SECTION 1: The slogan should start with "Songify."

    SONGIFY: "Songify your clean-hour laundry with our creative slogan - now, let's
- call: {task: library, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 2061a2ca5175d2d20f202e940f0a918b, input_tokens: 48, output_tokens: 11, cost: 0.0}
  prompt:
  - user: &bfeafdb8e922 Write one short slogan for a library. Use the words "books" and "free".
  reply: &0d6a15db9f8c '"Free to discover, discover to be free."'
- call: {task: library, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 352ad4c7e236f349e6458ce4b2ee95fb, input_tokens: 82, output_tokens: 16, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *bfeafdb8e922
  - assistant: *0d6a15db9f8c
  - user: *253619075884
  reply: &05ee52658670 '"Discover your love of learning, and you''ll be free to explore."'
- call: {task: library, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: ae6d9a292ff5ce2761e2d8684875a984, input_tokens: 99, output_tokens: 15, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *bfeafdb8e922
  - assistant: *0d6a15db9f8c
  - user: &f752bd8ee14b |-
      Your answer did not pass. It failed these requirements:
      - Use the word "books"
        has no match

      Write a new slogan.
  reply: &63b275cb9f58 '"Get lost in the stories, and discover the worlds around you."'
- call: {task: library, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 022bc2dc2c6bfc74e885d4adf64b3d28, input_tokens: 181, output_tokens: 11, cache_read_tokens: 113, cost: 0.0}
  prompt:
  - user: *bfeafdb8e922
  - assistant: *0d6a15db9f8c
  - user: *f752bd8ee14b
  - assistant: *63b275cb9f58
  - user: |-
      Your answer did not pass. It failed these requirements:
      - Use the word "books"
        has no match
      - Use the word "free"
        has no match
      - Use at most 10 words
        has 11 words

      Write a new slogan.
  reply: '"Discover the worlds of knowledge within your reach."'
- call: {task: library, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 34845df9a6c858abe582f65f70d5cae5, input_tokens: 121, output_tokens: 16, cache_read_tokens: 97, cost: 0.0}
  prompt:
  - user: *bfeafdb8e922
  - assistant: *0d6a15db9f8c
  - user: *253619075884
  - assistant: *05ee52658670
  - user: *253619075884
  reply: *05ee52658670
- call: {task: market, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 7f261787133e82c758ff3cca41a95587, input_tokens: 50, output_tokens: 8, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: Write one short slogan for a farmers' market. Use the words "fresh" and "local".
  reply: '"Fresh, local, fresh"'
- call: {task: museum, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: c96e4064ad7234182404d3f69bd4e9f9, input_tokens: 49, output_tokens: 8, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: Write one short slogan for a museum. Use the words "history" and "discover".
  reply: '"Discover the stories of history"'
- call: {task: pizzeria, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: a89276288d924d9724e03399fd40e5dd, input_tokens: 50, output_tokens: 26, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: &4e96a1d88da7 Write one short slogan for a pizza restaurant. Use the words "cheese" and "oven".
  reply: &7535982144d8 '"A delicious slice from a cozy pizzeria with a warm oven, made with the finest cheese, every time!"'
- call: {task: pizzeria, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 04c3f7147b48236ef8c8c6daffca18e6, input_tokens: 99, output_tokens: 17, cache_read_tokens: 75, cost: 0.0}
  prompt:
  - user: *4e96a1d88da7
  - assistant: *7535982144d8
  - user: *253619075884
  reply: &7d2f20a801da '"Taste the warmth of a homemade pizza in your every-day life"'
- call: {task: pizzeria, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: fcafec5aaa8beeb31c18a0cfbf6614b0, input_tokens: 130, output_tokens: 22, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *4e96a1d88da7
  - assistant: *7535982144d8
  - user: &1844e9af0f3c |-
      Your answer did not pass. It failed these requirements:
      - Use at most 10 words
        has 18 words
      - Use no exclamation mark
        contains "!"

      Write a new slogan.
  reply: &7043e4964e2a '"A mouthwatering pizza with a warm oven, made with the finest cheese, every bite is a surprise!"'
- call: {task: pizzeria, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 68b40c59f4ea14579b0d2b36b40c5d18, input_tokens: 206, output_tokens: 24, cache_read_tokens: 151, cost: 0.0}
  prompt:
  - user: *4e96a1d88da7
  - assistant: *7535982144d8
  - user: *1844e9af0f3c
  - assistant: *7043e4964e2a
  - user: *be75c2558f0d
  reply: '"A mouthful of pizza with a warm oven, made with the finest cheese, every bite is a surprise!"'
- call: {task: pizzeria, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: dfa0331345738d8362191146a768d9bb, input_tokens: 139, output_tokens: 10, cache_read_tokens: 115, cost: 0.0}
  prompt:
  - user: *4e96a1d88da7
  - assistant: *7535982144d8
  - user: *253619075884
  - assistant: *7d2f20a801da
  - user: *253619075884
  reply: '"The perfect slice to start your day"'
- call: {task: pool, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 3ea59b87838bf218b33cd42cf7e9fc9a, input_tokens: 49, output_tokens: 12, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: &837c643ded99 Write one short slogan for a swimming pool. Use the words "water" and "summer".
  reply: '"Warm, Washing, and Swim"'
- call: {task: pool, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 95e8ac589e08bbde54cc40d693f28475, input_tokens: 113, output_tokens: 12, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *837c643ded99
  - assistant: '"Warm, Washing, and Swim"'
  - user: &b0fd63d9215b |-
      Your answer did not pass. It failed these requirements:
      - Use the word "water"
        has no match
      - Use the word "summer"
        has no match

      Write a new slogan.
  reply: '"Warm, Washing, and Swim"'
- call: {task: pool, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: ea8312b9871cc13f4006de53aa8f6b06, input_tokens: 84, output_tokens: 12, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *837c643ded99
  - assistant: '"Warm, Washing, and Swim"'
  - user: *253619075884
  reply: '"Warm, Washing, and Swim"'
- call: {task: pool, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 064380207e75b1f03ab0ec822647544b, input_tokens: 119, output_tokens: 12, cache_read_tokens: 95, cost: 0.0}
  prompt:
  - user: *837c643ded99
  - assistant: '"Warm, Washing, and Swim"'
  - user: *253619075884
  - assistant: '"Warm, Washing, and Swim"'
  - user: *253619075884
  reply: '"Warm, Washing, and Swim"'
- call: {task: pool, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 99c3b08d7ebe0f36709ebec494141498, input_tokens: 177, output_tokens: 12, cache_read_tokens: 71, cost: 0.0}
  prompt:
  - user: *837c643ded99
  - assistant: '"Warm, Washing, and Swim"'
  - user: *b0fd63d9215b
  - assistant: '"Warm, Washing, and Swim"'
  - user: *b0fd63d9215b
  reply: '"Warm, Washing, and Swim"'
- call: {task: tailor, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 6f200a2e56c9c7fcce9e87cf88edc780, input_tokens: 49, output_tokens: 17, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: &72b485781892 Write one short slogan for a tailor. Use the words "suit" and "perfect".
  reply: &ac7e022b6459 '"A perfect suit, tailored to your skin tone, perfect for your occasion."'
- call: {task: tailor, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 32d7f299637e77e78fadef88bee09e85, input_tokens: 89, output_tokens: 12, cache_read_tokens: 65, cost: 0.0}
  prompt:
  - user: *72b485781892
  - assistant: *ac7e022b6459
  - user: *253619075884
  reply: &eacf41916d92 '"A perfect fit, tailored to your unique style."'
- call: {task: tailor, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: f2398075a691b004e83d9d956432a042, input_tokens: 109, output_tokens: 17, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *72b485781892
  - assistant: *ac7e022b6459
  - user: &a48936d5eace |-
      Your answer did not pass. It failed these requirements:
      - Use at most 10 words
        has 12 words

      Write a new slogan.
  reply: &e47f98bb8487 '"A perfect fit, tailored to your skin tone, perfect for your occasion."'
- call: {task: tailor, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 27c712fe2339e279d22573c7f2e178ec, input_tokens: 124, output_tokens: 13, cache_read_tokens: 100, cost: 0.0}
  prompt:
  - user: *72b485781892
  - assistant: *ac7e022b6459
  - user: *253619075884
  - assistant: *eacf41916d92
  - user: *253619075884
  reply: '"A perfect fit, tailored to your perfect skin tone."'
- call: {task: tailor, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 3dca51f4982905edaa656900606b2b81, input_tokens: 182, output_tokens: 17, cache_read_tokens: 125, cost: 0.0}
  prompt:
  - user: *72b485781892
  - assistant: *ac7e022b6459
  - user: *a48936d5eace
  - assistant: *e47f98bb8487
  - user: |-
      Your answer did not pass. It failed these requirements:
      - Use the word "suit"
        has no match
      - Use at most 10 words
        has 12 words

      Write a new slogan.
  reply: *e47f98bb8487
- call: {task: toys, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 6209fa246f6cb53cb53f24e274045cf4, input_tokens: 50, output_tokens: 16, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: &90a84fb1650a Write one short slogan for a toy shop. Use the words "play" and "gift".
  reply: &d659035607fe '"Play with me, I''m a toy shop, gift to enjoy!"'
- call: {task: toys, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 66430b69a0d54c2d45991ca46a387f4e, input_tokens: 89, output_tokens: 17, cache_read_tokens: 65, cost: 0.0}
  prompt:
  - user: *90a84fb1650a
  - assistant: *d659035607fe
  - user: *253619075884
  reply: &ae3634c32190 '"Discover new play and joy with me, my toy shop gift to enjoy!"'
- call: {task: toys, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 926a500e1a97334b869e62252293903c, input_tokens: 105, output_tokens: 11, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *90a84fb1650a
  - assistant: *d659035607fe
  - user: *8e15097bd04e
  reply: '"Gift of play, play with me!"'
- call: {task: toys, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 73c356afc0823d0c9bde7d092bed615c, input_tokens: 129, output_tokens: 15, cache_read_tokens: 105, cost: 0.0}
  prompt:
  - user: *90a84fb1650a
  - assistant: *d659035607fe
  - user: *253619075884
  - assistant: *ae3634c32190
  - user: *253619075884
  reply: '"Find your play and joy in my toy shop gift to enjoy!"'
- call: {task: toys, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: bcc7ff9331430c4657b1e8563c5aeef3, input_tokens: 155, output_tokens: 16, cache_read_tokens: 115, cost: 0.0}
  prompt:
  - user: *90a84fb1650a
  - assistant: *d659035607fe
  - user: *8e15097bd04e
  - assistant: '"Gift of play, play with me!"'
  - user: *8e15097bd04e
  reply: *d659035607fe
- call: {task: vet, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: b4539db6c939b67e1611b43eadfac1c3, input_tokens: 50, output_tokens: 11, cache_read_tokens: 29, cost: 0.0}
  prompt:
  - user: Write one short slogan for an animal clinic. Use the words "pets" and "care".
  reply: '"Pets, Care, Pets, Care"'
- call: {task: zoo, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 614d5bae37700f4ac915afeff0a1fc40, input_tokens: 48, output_tokens: 26, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: &8ec98049a4a2 Write one short slogan for a zoo. Use the words "animals" and "family".
  reply: &e52f6e1fd358 '"Family Time at the Zoo! Welcome to the Animal Kingdom, where you can bring your family animals and make memories together!"'
- call: {task: zoo, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 8ce5e820a0374748d1188acdb8ffa508, input_tokens: 97, output_tokens: 19, cache_read_tokens: 73, cost: 0.0}
  prompt:
  - user: *8ec98049a4a2
  - assistant: *e52f6e1fd358
  - user: *253619075884
  reply: &693b751c0b1d '"Meet the Family at the Zoo - Bringing You and Your Family Together in Fun Adventures!"'
- call: {task: zoo, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: a2a1e6679e17515dd5916a9f91701609, input_tokens: 128, output_tokens: 10, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *8ec98049a4a2
  - assistant: *e52f6e1fd358
  - user: &c5e861ecd406 |-
      Your answer did not pass. It failed these requirements:
      - Use at most 10 words
        has 21 words
      - Use no exclamation mark
        contains "!"

      Write a new slogan.
  reply: '"Watching Animals Together at the Zoo!"'
- call: {task: zoo, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: aede7fe3c75187e3fc0468fdb1ac17ba, input_tokens: 139, output_tokens: 12, cache_read_tokens: 115, cost: 0.0}
  prompt:
  - user: *8ec98049a4a2
  - assistant: *e52f6e1fd358
  - user: *253619075884
  - assistant: *693b751c0b1d
  - user: *253619075884
  reply: '"Family Fun at the Zoo - Together for Fun!"'
- call: {task: zoo, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: b4024dd7ed0acda5035e4ad4d419469f, input_tokens: 189, output_tokens: 16, cache_read_tokens: 137, cost: 0.0}
  prompt:
  - user: *8ec98049a4a2
  - assistant: *e52f6e1fd358
  - user: *c5e861ecd406
  - assistant: '"Watching Animals Together at the Zoo!"'
  - user: |-
      Your answer did not pass. It failed these requirements:
      - Use the word "family"
        has no match
      - Use no exclamation mark
        contains "!"

      Write a new slogan.
  reply: '"Let''s go, family, and make memories at the Animal Kingdom!"'
