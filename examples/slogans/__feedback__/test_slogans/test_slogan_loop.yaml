# Model calls recorded by feedback-lab. Add to them with: pytest --feedback-record
format: 1
calls:
- call: {task: airline, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 119f6666f9a31e976123dbd80587fc65, input_tokens: 48, output_tokens: 10, cache_read_tokens: 29, cost: 0.0}
  prompt:
  - user: Write one short slogan for an airline. Use the words "world" and "comfort".
  reply: '"World of Comfort: Relax at Home"'
- call: {task: bakery, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: dcba3f41164c8965a3f808bf9ea2fd2e, input_tokens: 49, output_tokens: 14, cost: 0.0}
  prompt:
  - user: Write one short slogan for a bakery. Use the words "bread" and "morning".
  reply: '"Bread for the morning, a warm smile awaits you."'
- call: {task: bank, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 91a0a4368f215f558ef86591e8190158, input_tokens: 48, output_tokens: 21, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: &dd50a8054eff Write one short slogan for a bank. Use the words "money" and "safe".
  reply: &fe49571f985e '"Secure and reliable, our bank''s slogan is a reminder to always keep your money safe."'
- call: {task: bank, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 8e2aba5a071aceb7b89debe145709cc7, input_tokens: 92, output_tokens: 13, cache_read_tokens: 68, cost: 0.0}
  prompt:
  - user: *dd50a8054eff
  - assistant: *fe49571f985e
  - user: &253619075884 |-
      Your answer did not pass.

      Write a new slogan.
  reply: &72a463a74728 '"Safe and secure, we''re your bank''s voice."'
- call: {task: bank, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: aa6d70433de1640a8987e63cbfb9853f, input_tokens: 111, output_tokens: 21, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *dd50a8054eff
  - assistant: *fe49571f985e
  - user: &5cd96bf4586f |-
      Your answer did not pass. It failed these requirements:
      - Use at most 9 words
        has 15 words

      Write a new slogan.
  reply: *fe49571f985e
- call: {task: bank, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 20e8e6fd31a2280a3ec0ec1a151a0922, input_tokens: 174, output_tokens: 21, cache_read_tokens: 131, cost: 0.0}
  prompt:
  - user: *dd50a8054eff
  - assistant: *fe49571f985e
  - user: *5cd96bf4586f
  - assistant: *fe49571f985e
  - user: *5cd96bf4586f
  reply: *fe49571f985e
- call: {task: bank, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 3f4393e696b7c7509196ac65a4050387, input_tokens: 128, output_tokens: 14, cache_read_tokens: 104, cost: 0.0}
  prompt:
  - user: *dd50a8054eff
  - assistant: *fe49571f985e
  - user: *253619075884
  - assistant: *72a463a74728
  - user: *253619075884
  reply: '"Secure and reliable, we''ll keep your money safe."'
- call: {task: barber, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 7c3dc9a7746e463ca1d0ea0b71cc535e, input_tokens: 49, output_tokens: 13, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: &d0eed2035f66 Write one short slogan for a barber. Use the words "sharp" and "style".
  reply: '"Sharp and Stylish, A Great Barber!"'
- call: {task: barber, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 504d6d67bf1fb5738b2e1f9446a15b42, input_tokens: 112, output_tokens: 12, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *d0eed2035f66
  - assistant: '"Sharp and Stylish, A Great Barber!"'
  - user: &2260dbb3d1a1 |-
      Your answer did not pass. It failed these requirements:
      - Use the word "style"
        has no match
      - Use no exclamation mark
        contains "!"

      Write a new slogan.
  reply: '"Sharp and Stylish, A Great Barber!"'
- call: {task: barber, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 5ae9d6c0c90c69d8fae5986a092e88f0, input_tokens: 84, output_tokens: 19, cache_read_tokens: 58, cost: 0.0}
  prompt:
  - user: *d0eed2035f66
  - assistant: '"Sharp and Stylish, A Great Barber!"'
  - user: *253619075884
  reply: &fab47a5c5a58 '"Achieving a Sharp and Stylish, 9-to-5 Barber!"'
- call: {task: barber, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 25bc775043502fe7dde8b96a38ee558e, input_tokens: 126, output_tokens: 22, cache_read_tokens: 102, cost: 0.0}
  prompt:
  - user: *d0eed2035f66
  - assistant: '"Sharp and Stylish, A Great Barber!"'
  - user: *253619075884
  - assistant: *fab47a5c5a58
  - user: *253619075884
  reply: '"Achieving a Sharp and Stylish, 9-to-5 Barber, All Day!"'
- call: {task: barber, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 50ad52a2b37be6ad2c70d8fb65fa53f8, input_tokens: 175, output_tokens: 12, cache_read_tokens: 123, cost: 0.0}
  prompt:
  - user: *d0eed2035f66
  - assistant: '"Sharp and Stylish, A Great Barber!"'
  - user: *2260dbb3d1a1
  - assistant: '"Sharp and Stylish, A Great Barber!"'
  - user: *2260dbb3d1a1
  reply: '"Sharp and Stylish, A Great Barber!"'
- call: {task: bikes, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 75b0997da4c43caf78c2ac80df6fd416, input_tokens: 49, output_tokens: 10, cost: 0.0}
  prompt:
  - user: &6c94dc287dcf Write one short slogan for a bike shop. Use the words "ride" and "city".
  reply: '"RIDE, CITY, GO!"'
- call: {task: bikes, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 40b89ee4978ad7b66008fcd3796a143d, input_tokens: 82, output_tokens: 15, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *6c94dc287dcf
  - assistant: '"RIDE, CITY, GO!"'
  - user: *253619075884
  reply: '"RIDE, CITY, GO, SUPERSPORT!"'
- call: {task: bikes, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: da1de6cf66c04e5e3da8e6b85db0ed74, input_tokens: 98, output_tokens: 21, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *6c94dc287dcf
  - assistant: '"RIDE, CITY, GO!"'
  - user: &8e15097bd04e |-
      Your answer did not pass. It failed these requirements:
      - Use no exclamation mark
        contains "!"

      Write a new slogan.
  reply: &4d1937c94a25 '"RIDE, CITY, GO! - A FUN Way To Get Around The City!"'
- call: {task: bikes, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 7f9598afe1f8fb0cd40f6df3eca0bfab, input_tokens: 172, output_tokens: 20, cache_read_tokens: 118, cost: 0.0}
  prompt:
  - user: *6c94dc287dcf
  - assistant: '"RIDE, CITY, GO!"'
  - user: *8e15097bd04e
  - assistant: *4d1937c94a25
  - user: &2e66f6141ad7 |-
      Your answer did not pass. It failed these requirements:
      - Use at most 9 words
        has 12 words
      - Use no exclamation mark
        contains "!"

      Write a new slogan.
  reply: '"RIDE, CITY, GO! - A Fun Way To Get Around The City!"'
- call: {task: bikes, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: bfee67a3af608fa72afc2c491b560a2e, input_tokens: 120, output_tokens: 20, cache_read_tokens: 96, cost: 0.0}
  prompt:
  - user: *6c94dc287dcf
  - assistant: '"RIDE, CITY, GO!"'
  - user: *253619075884
  - assistant: '"RIDE, CITY, GO, SUPERSPORT!"'
  - user: *253619075884
  reply: '"RIDE, CITY, GO, SUPERSPORT, RIGHT THERE!"'
- call: {task: cafe, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 427dfdb2810ad1a933a29f9391bb0561, input_tokens: 51, output_tokens: 12, cost: 0.0}
  prompt:
  - user: &becbee38ca3e Write one short slogan for a cafe. Use the words "coffee" and "friends".
  reply: &651d11bf579c '"Coffee and friends, where everyone''s welcome!"'
- call: {task: cafe, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 64abbda537c2a549061a552d36be7d54, input_tokens: 86, output_tokens: 12, cache_read_tokens: 29, cost: 0.0}
  prompt:
  - user: *becbee38ca3e
  - assistant: *651d11bf579c
  - user: *253619075884
  reply: *651d11bf579c
- call: {task: cafe, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: df3b6750acf327cb8a107ba7dc561e80, input_tokens: 102, output_tokens: 12, cache_read_tokens: 62, cost: 0.0}
  prompt:
  - user: *becbee38ca3e
  - assistant: *651d11bf579c
  - user: *8e15097bd04e
  reply: *651d11bf579c
- call: {task: cafe, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 2bab13c9d31ec63f7a1317305a0d70fe, input_tokens: 153, output_tokens: 12, cache_read_tokens: 113, cost: 0.0}
  prompt:
  - user: *becbee38ca3e
  - assistant: *651d11bf579c
  - user: *8e15097bd04e
  - assistant: *651d11bf579c
  - user: *8e15097bd04e
  reply: *651d11bf579c
- call: {task: cafe, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: d7156be9c7006ebbfab1afa4521fbe8b, input_tokens: 121, output_tokens: 12, cache_read_tokens: 97, cost: 0.0}
  prompt:
  - user: *becbee38ca3e
  - assistant: *651d11bf579c
  - user: *253619075884
  - assistant: *651d11bf579c
  - user: *253619075884
  reply: *651d11bf579c
- call: {task: campsite, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 49e79169cebbbe2f4d63c6d090b9ea66, input_tokens: 50, output_tokens: 10, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: &a24c4d385c25 Write one short slogan for a campsite. Use the words "stars" and "tent".
  reply: '"Stay Safe & Savor Your Adventure"'
- call: {task: campsite, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 0011978f9fe7e5b6b31b9fe180d97cb7, input_tokens: 113, output_tokens: 9, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *a24c4d385c25
  - assistant: '"Stay Safe & Savor Your Adventure"'
  - user: &f4ea8e6c3ff4 |-
      Your answer did not pass. It failed these requirements:
      - Use the word "stars"
        has no match
      - Use the word "tent"
        has no match

      Write a new slogan.
  reply: '"Hear the Hanging Sky"'
- call: {task: campsite, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: da0a43a1ebfab5a67039c6263ceac656, input_tokens: 83, output_tokens: 12, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *a24c4d385c25
  - assistant: '"Stay Safe & Savor Your Adventure"'
  - user: *253619075884
  reply: &e1255f2ab043 '"Spend Time with Nature and Enjoy Your Adventure"'
- call: {task: campsite, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 88dad6e32d392ae9cd5e828d7723656f, input_tokens: 118, output_tokens: 10, cache_read_tokens: 94, cost: 0.0}
  prompt:
  - user: *a24c4d385c25
  - assistant: '"Stay Safe & Savor Your Adventure"'
  - user: *253619075884
  - assistant: *e1255f2ab043
  - user: *253619075884
  reply: '"Explore and Enjoy the Great Outdoors"'
- call: {task: campsite, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: c5b2f0dec9c8640c7eda72995a708fbd, input_tokens: 175, output_tokens: 7, cache_read_tokens: 121, cost: 0.0}
  prompt:
  - user: *a24c4d385c25
  - assistant: '"Stay Safe & Savor Your Adventure"'
  - user: *f4ea8e6c3ff4
  - assistant: '"Hear the Hanging Sky"'
  - user: *f4ea8e6c3ff4
  reply: '"The Starry Night"'
- call: {task: cinema, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: a9b89d862137b877c867d7b05304b54f, input_tokens: 49, output_tokens: 21, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: &fa11142ada67 Write one short slogan for a cinema. Use the words "movie" and "popcorn".
  reply: &8a89c7e6897f '"Movie in the cinema, Popcorn in the cinema, A movie and a Popcorn."'
- call: {task: cinema, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 15c1a4b9d4ee2c82dcd8fbe468f15cd4, input_tokens: 112, output_tokens: 15, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *fa11142ada67
  - assistant: *8a89c7e6897f
  - user: &58ba5acc8ecf |-
      Your answer did not pass. It failed these requirements:
      - Use at most 9 words
        has 13 words

      Write a new slogan.
  reply: '"Movie, Popcorn, Movie, Popcorn, Movie."'
- call: {task: cinema, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 5dac2582ce39b6f84a79cd6c47170838, input_tokens: 93, output_tokens: 27, cache_read_tokens: 69, cost: 0.0}
  prompt:
  - user: *fa11142ada67
  - assistant: *8a89c7e6897f
  - user: *253619075884
  reply: &219254969476 '"Pilgrimage of popcorn: Movie in the cinema, Popcorn on the screen, A movie and a Popcorn."'
- call: {task: cinema, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 00970d6de5c875a2b4a179b387daab2c, input_tokens: 143, output_tokens: 27, cache_read_tokens: 119, cost: 0.0}
  prompt:
  - user: *fa11142ada67
  - assistant: *8a89c7e6897f
  - user: *253619075884
  - assistant: *219254969476
  - user: *253619075884
  reply: *219254969476
- call: {task: dentist, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 0378462400ed1590c3e6abdb322b284a, input_tokens: 50, output_tokens: 22, cost: 0.0}
  prompt:
  - user: &a87540b81287 Write one short slogan for a dentist. Use the words "smile" and "gentle".
  reply: &86ed5e29fb5d '"Welcome to our clinic, where smile and gentle care are the key to a healthy, happy smile."'
- call: {task: dentist, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 0841d28ef867b12286d937979ab76f69, input_tokens: 114, output_tokens: 20, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *a87540b81287
  - assistant: *86ed5e29fb5d
  - user: &e2e50f2d7ffc |-
      Your answer did not pass. It failed these requirements:
      - Use at most 9 words
        has 17 words

      Write a new slogan.
  reply: &65d5ce75418c '"A smile from a smile clinic, where gentle care and healthy smiles go a long way."'
- call: {task: dentist, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: e8621f6ae9dd378ab760c726e42d758e, input_tokens: 95, output_tokens: 25, cache_read_tokens: 71, cost: 0.0}
  prompt:
  - user: *a87540b81287
  - assistant: *86ed5e29fb5d
  - user: *253619075884
  reply: &b52ef262e85e '"We''re here for your smile and smile for you - everything to make your visit as comfortable and enjoyable as possible."'
- call: {task: dentist, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 4b3e7ea74000ee65456c899d7c181983, input_tokens: 143, output_tokens: 30, cache_read_tokens: 119, cost: 0.0}
  prompt:
  - user: *a87540b81287
  - assistant: *86ed5e29fb5d
  - user: *253619075884
  - assistant: *b52ef262e85e
  - user: *253619075884
  reply: '"Smiles that shine brighter than the brightest light – our team of experts will make sure you have a smile you''ll be forever grateful for."'
- call: {task: dentist, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: a5b5d5cfd82ddca24f3655d805d1a25e, input_tokens: 176, output_tokens: 19, cache_read_tokens: 133, cost: 0.0}
  prompt:
  - user: *a87540b81287
  - assistant: *86ed5e29fb5d
  - user: *e2e50f2d7ffc
  - assistant: *65d5ce75418c
  - user: |-
      Your answer did not pass. It failed these requirements:
      - Use at most 9 words
        has 16 words

      Write a new slogan.
  reply: '"A smile, a gentle touch, and a healthy smile, all from our clinic."'
- call: {task: ferry, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 8a26773610b74864042e88a35c6654b7, input_tokens: 49, output_tokens: 18, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: &0d69aecee221 Write one short slogan for a ferry. Use the words "island" and "waves".
  reply: &592913d12aaf '"Floating on the Beach of Waves, a ferry of peace and hope."'
- call: {task: ferry, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 06d28b9fc763dcd1da52b90e49c9995a, input_tokens: 90, output_tokens: 13, cache_read_tokens: 66, cost: 0.0}
  prompt:
  - user: *0d69aecee221
  - assistant: *592913d12aaf
  - user: *253619075884
  reply: &df579a24b259 '"Floating on the Waves of Peace and Hope."'
- call: {task: ferry, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 75a782ca70c217c7004fcfdd0af13379, input_tokens: 122, output_tokens: 18, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *0d69aecee221
  - assistant: *592913d12aaf
  - user: &4b6ff61dc149 |-
      Your answer did not pass. It failed these requirements:
      - Use the word "island"
        has no match
      - Use at most 9 words
        has 12 words

      Write a new slogan.
  reply: &36c2936c13e3 '"A boat on the water''s edge, a ferry for the journey to shore."'
- call: {task: ferry, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 310aa093224d31740a064dce8328e66d, input_tokens: 207, output_tokens: 16, cache_read_tokens: 139, cost: 0.0}
  prompt:
  - user: *0d69aecee221
  - assistant: *592913d12aaf
  - user: *4b6ff61dc149
  - assistant: *36c2936c13e3
  - user: |-
      Your answer did not pass. It failed these requirements:
      - Use the word "island"
        has no match
      - Use the word "waves"
        has no match
      - Use at most 9 words
        has 13 words

      Write a new slogan.
  reply: '"A boat on the beach, a ferry for the journey to shore."'
- call: {task: ferry, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: b9e608eddd78c6355637f740c11bb567, input_tokens: 126, output_tokens: 13, cache_read_tokens: 102, cost: 0.0}
  prompt:
  - user: *0d69aecee221
  - assistant: *592913d12aaf
  - user: *253619075884
  - assistant: *df579a24b259
  - user: *253619075884
  reply: *df579a24b259
- call: {task: florist, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 343127764715f1a37e631415e3613df0, input_tokens: 50, output_tokens: 11, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: &422090bb0ef0 Write one short slogan for a flower shop. Use the words "roses" and "love".
  reply: &db805df4c04b '"Love blooms in the petals of the rose."'
- call: {task: florist, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 2cbc05ae5ada389fc75a0e935dbbef4f, input_tokens: 84, output_tokens: 13, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *422090bb0ef0
  - assistant: *db805df4c04b
  - user: *253619075884
  reply: &cabf26b1cef0 '"Love''s bright glow in the rose''s sweet embrace."'
- call: {task: florist, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: dfa8432e515d26f1ec43f17e45e358ae, input_tokens: 102, output_tokens: 14, cache_read_tokens: 60, cost: 0.0}
  prompt:
  - user: *422090bb0ef0
  - assistant: *db805df4c04b
  - user: &b5eada7e5cfe |-
      Your answer did not pass. It failed these requirements:
      - Use the word "roses"
        has no match

      Write a new slogan.
  reply: &f6165f4b9b02 '"The beauty of love is in the blooms of the rose."'
- call: {task: florist, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 779a894c6a0fe4af1e2c723edd63ed05, input_tokens: 120, output_tokens: 12, cache_read_tokens: 96, cost: 0.0}
  prompt:
  - user: *422090bb0ef0
  - assistant: *db805df4c04b
  - user: *253619075884
  - assistant: *cabf26b1cef0
  - user: *253619075884
  reply: '"Roses that sing with love''s pure song."'
- call: {task: florist, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: c992157bbec6788575e6220d87de4740, input_tokens: 171, output_tokens: 16, cache_read_tokens: 115, cost: 0.0}
  prompt:
  - user: *422090bb0ef0
  - assistant: *db805df4c04b
  - user: *b5eada7e5cfe
  - assistant: *f6165f4b9b02
  - user: |-
      Your answer did not pass. It failed these requirements:
      - Use the word "roses"
        has no match
      - Use at most 9 words
        has 11 words

      Write a new slogan.
  reply: '"The rose is a symbol of love, a delicate gift of beauty."'
- call: {task: garage, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 74342709cb379e32b28cbfda31b18b3a, input_tokens: 49, output_tokens: 11, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: &f1b1723ded73 Write one short slogan for a car garage. Use the words "engine" and "trust".
  reply: &3aea6a03e654 '"Trust your engine and never take any shortcuts!"'
- call: {task: garage, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 5f87ce064c681667cca17f75114e9839, input_tokens: 83, output_tokens: 10, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *f1b1723ded73
  - assistant: *3aea6a03e654
  - user: *253619075884
  reply: &8f24ea2ec120 '"Trust Your Engine and Trust Your Driver!"'
- call: {task: garage, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 6f984063c7d8ad8880c0cecf8dfef3c0, input_tokens: 99, output_tokens: 13, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *f1b1723ded73
  - assistant: *3aea6a03e654
  - user: *8e15097bd04e
  reply: &b6d1d3b84648 '"Trust your engine, and we''re your trusted ride!"'
- call: {task: garage, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: cc7062247e213d6af0cac8cf6e2a4223, input_tokens: 151, output_tokens: 13, cache_read_tokens: 111, cost: 0.0}
  prompt:
  - user: *f1b1723ded73
  - assistant: *3aea6a03e654
  - user: *8e15097bd04e
  - assistant: *b6d1d3b84648
  - user: *8e15097bd04e
  reply: *b6d1d3b84648
- call: {task: garage, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: f93bf95cc7deb28ea27953657663cb2c, input_tokens: 116, output_tokens: 10, cache_read_tokens: 92, cost: 0.0}
  prompt:
  - user: *f1b1723ded73
  - assistant: *3aea6a03e654
  - user: *253619075884
  - assistant: *8f24ea2ec120
  - user: *253619075884
  reply: '"Trust Your Engine and Trust Your Trust!"'
- call: {task: gym, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 03917c25e593ebd612fadcf427557f20, input_tokens: 48, output_tokens: 7, cost: 0.0}
  prompt:
  - user: &5d161e22d216 Write one short slogan for a gym. Use the words "strong" and "today".
  reply: '"Today, stay strong!"'
- call: {task: gym, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: f7b969db66cd27d2d478e32b62d39ae4, input_tokens: 94, output_tokens: 14, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *5d161e22d216
  - assistant: '"Today, stay strong!"'
  - user: *8e15097bd04e
  reply: &8ad9c83e3c57 '"Stay strong today, and let''s start your day right!"'
- call: {task: gym, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: fd9150b237687388baf2f217f30ebb5e, input_tokens: 78, output_tokens: 19, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *5d161e22d216
  - assistant: '"Today, stay strong!"'
  - user: *253619075884
  reply: &33585c641cd7 '"Today, stay strong with us, and let the world move in sync with you!"'
- call: {task: gym, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 5d97937d5eedda2ad33a7d4fa4b903b5, input_tokens: 120, output_tokens: 10, cache_read_tokens: 96, cost: 0.0}
  prompt:
  - user: *5d161e22d216
  - assistant: '"Today, stay strong!"'
  - user: *253619075884
  - assistant: *33585c641cd7
  - user: *253619075884
  reply: '"Today, let''s show our strength!"'
- call: {task: gym, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: e144b942217214aeb7ef7c6c997e0a25, input_tokens: 147, output_tokens: 18, cache_read_tokens: 107, cost: 0.0}
  prompt:
  - user: *5d161e22d216
  - assistant: '"Today, stay strong!"'
  - user: *8e15097bd04e
  - assistant: *8ad9c83e3c57
  - user: *8e15097bd04e
  reply: '"Stay strong today, let''s start your day right with our strength training today!"'
- call: {task: hotel, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 7a3446bb25b6b563f6a4ef90a12a992a, input_tokens: 51, output_tokens: 24, cost: 0.0}
  prompt:
  - user: &0ea1c4f096ee Write one short slogan for a seaside hotel. Use the words "beach" and "sleep".
  reply: &22cf2860ba24 '"Our Beachside Seaside Hotel is a perfect place to relax and unwind with a good night''s sleep."'
- call: {task: hotel, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 1f4a5df8baa4d23ee4841a7a5cb50f35, input_tokens: 117, output_tokens: 19, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *0ea1c4f096ee
  - assistant: *22cf2860ba24
  - user: *e2e50f2d7ffc
  reply: &7702edecc207 '"A peaceful retreat with crystal-clear waters and a comfortable bed to rest your head."'
- call: {task: hotel, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 8a4b939898f4ce27c7e699f839fe00d4, input_tokens: 98, output_tokens: 16, cache_read_tokens: 74, cost: 0.0}
  prompt:
  - user: *0ea1c4f096ee
  - assistant: *22cf2860ba24
  - user: *253619075884
  reply: &b7c852122c1f '"Luxury on the Beach: A Perfect Fit for Your Sleep."'
- call: {task: hotel, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 526c4e4ae609d450cbc12b4db732f056, input_tokens: 137, output_tokens: 15, cache_read_tokens: 113, cost: 0.0}
  prompt:
  - user: *0ea1c4f096ee
  - assistant: *22cf2860ba24
  - user: *253619075884
  - assistant: *b7c852122c1f
  - user: *253619075884
  reply: '"The Perfect Beachside Hotel for a Restful Night''s Sleep."'
- call: {task: hotel, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 5ae790aa47be5df000335ed4f5b58873, input_tokens: 203, output_tokens: 18, cache_read_tokens: 135, cost: 0.0}
  prompt:
  - user: *0ea1c4f096ee
  - assistant: *22cf2860ba24
  - user: *e2e50f2d7ffc
  - assistant: *7702edecc207
  - user: |-
      Your answer did not pass. It failed these requirements:
      - Use the word "beach"
        has no match
      - Use the word "sleep"
        has no match
      - Use at most 9 words
        has 14 words

      Write a new slogan.
  reply: '"A relaxing seaside getaway with a warm towel to soak up the sun."'
- call: {task: laundry, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 06f48e1a3049f8dd43a1d76c69d7cda1, input_tokens: 48, output_tokens: 21, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: &8d75b1b4467d Write one short slogan for a laundry. Use the words "clean" and "hour".
  reply: &66134fc10967 '"Your Laundry, Clean, Clean, Clean – 1 Hour for a Full Show!"'
- call: {task: laundry, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 085a5c21cd61f70b5d99880d4a902606, input_tokens: 122, output_tokens: 16, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *8d75b1b4467d
  - assistant: *66134fc10967
  - user: *2e66f6141ad7
  reply: &d2252b3dc89e '"Clean, Clean, Clean – 1 Hour for a Full Show!"'
- call: {task: laundry, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 600dbc1c7064da853583e3202d1aa576, input_tokens: 92, output_tokens: 21, cache_read_tokens: 68, cost: 0.0}
  prompt:
  - user: *8d75b1b4467d
  - assistant: *66134fc10967
  - user: *253619075884
  reply: &e75fbc24f6d7 '"Your Laundry, Clean, Clean, Clean – 1 Hour to Your Finest"'
- call: {task: laundry, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 34ba0eadc0ba6d17a14d6bd5a0ae4e8d, input_tokens: 136, output_tokens: 26, cache_read_tokens: 112, cost: 0.0}
  prompt:
  - user: *8d75b1b4467d
  - assistant: *66134fc10967
  - user: *253619075884
  - assistant: *e75fbc24f6d7
  - user: *253619075884
  reply: '"Your Laundry, Clean, Clean, Clean – 1 Hour to Your Finest, Plus Extra Luxury"'
- call: {task: laundry, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 8adbb67354980d67663acd9c7366bbbe, input_tokens: 191, output_tokens: 16, cache_read_tokens: 137, cost: 0.0}
  prompt:
  - user: *8d75b1b4467d
  - assistant: *66134fc10967
  - user: *2e66f6141ad7
  - assistant: *d2252b3dc89e
  - user: |-
      Your answer did not pass. It failed these requirements:
      - Use at most 9 words
        has 10 words
      - Use no exclamation mark
        contains "!"

      Write a new slogan.
  reply: *d2252b3dc89e
- call: {task: library, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 2061a2ca5175d2d20f202e940f0a918b, input_tokens: 48, output_tokens: 10, cost: 0.0}
  prompt:
  - user: Write one short slogan for a library. Use the words "books" and "free".
  reply: '"Books, Free, Free, Free"'
- call: {task: market, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 7f261787133e82c758ff3cca41a95587, input_tokens: 50, output_tokens: 20, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: &80ba6eaef6fc Write one short slogan for a farmers' market. Use the words "fresh" and "local".
  reply: &ba6072f7d70d 'Here''s one short slogan for a farmers'' market: "Fresh and local, every time."'
- call: {task: market, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 825da2cc4ae49407b25e4959694c3cfa, input_tokens: 93, output_tokens: 10, cache_read_tokens: 69, cost: 0.0}
  prompt:
  - user: *80ba6eaef6fc
  - assistant: *ba6072f7d70d
  - user: *253619075884
  reply: '"From Farm to Table, Every Day"'
- call: {task: market, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 94c4096c0d800aaf56c9ff7ba275a017, input_tokens: 112, output_tokens: 24, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *80ba6eaef6fc
  - assistant: *ba6072f7d70d
  - user: *58ba5acc8ecf
  reply: &be15b0c72e66 'Here''s a new slogan using the words "fresh" and "local": "Fresh and local, every day."'
- call: {task: market, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 3e9e641218cb0568b0a14e26ccdcfe9f, input_tokens: 178, output_tokens: 27, cache_read_tokens: 80, cost: 0.0}
  prompt:
  - user: *80ba6eaef6fc
  - assistant: *ba6072f7d70d
  - user: *58ba5acc8ecf
  - assistant: *be15b0c72e66
  - user: *5cd96bf4586f
  reply: 'Here''s a new slogan using the words "fresh" and "local": "Fresh and local, every day, every day."'
- call: {task: market, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 900ba83a3ed57e74ccaf10e48681bc9f, input_tokens: 126, output_tokens: 9, cache_read_tokens: 102, cost: 0.0}
  prompt:
  - user: *80ba6eaef6fc
  - assistant: *ba6072f7d70d
  - user: *253619075884
  - assistant: '"From Farm to Table, Every Day"'
  - user: *253619075884
  reply: '"Farm to Table, Every Day"'
- call: {task: museum, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: c96e4064ad7234182404d3f69bd4e9f9, input_tokens: 49, output_tokens: 13, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: &9ee50dada8bf Write one short slogan for a museum. Use the words "history" and "discover".
  reply: &77f8a73b647d '"Discover the stories of our past and shape the future."'
- call: {task: museum, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: d7a974c34ac5873422d8652ea16c2745, input_tokens: 116, output_tokens: 15, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *9ee50dada8bf
  - assistant: *77f8a73b647d
  - user: &ac9ebddab229 |-
      Your answer did not pass. It failed these requirements:
      - Use the word "history"
        has no match
      - Use at most 9 words
        has 10 words

      Write a new slogan.
  reply: &3cb195efbe15 '"Uncover the secrets of the past and shape a brighter tomorrow."'
- call: {task: museum, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: ffd1dee65a91fad4f819ca63e9c8dbe4, input_tokens: 85, output_tokens: 11, cache_read_tokens: 61, cost: 0.0}
  prompt:
  - user: *9ee50dada8bf
  - assistant: *77f8a73b647d
  - user: *253619075884
  reply: '"History awaits, your journey of discovery begins."'
- call: {task: museum, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 0ba6278a080dd77b2a4f803df7eebee2, input_tokens: 198, output_tokens: 15, cache_read_tokens: 130, cost: 0.0}
  prompt:
  - user: *9ee50dada8bf
  - assistant: *77f8a73b647d
  - user: *ac9ebddab229
  - assistant: *3cb195efbe15
  - user: |-
      Your answer did not pass. It failed these requirements:
      - Use the word "history"
        has no match
      - Use the word "discover"
        has no match
      - Use at most 9 words
        has 11 words

      Write a new slogan.
  reply: '"Uncover the secrets of the past and shape a brighter future."'
- call: {task: pizzeria, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: a89276288d924d9724e03399fd40e5dd, input_tokens: 50, output_tokens: 27, cost: 0.0}
  prompt:
  - user: &4e96a1d88da7 Write one short slogan for a pizza restaurant. Use the words "cheese" and "oven".
  reply: &cd2c8d1bf457 '"Our Pizza Parlour, where every slice is made with the finest cheese, baked to perfection in our artisanal oven."'
- call: {task: pizzeria, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 74a26362c4e181015c3ee9cf49c491a1, input_tokens: 100, output_tokens: 29, cache_read_tokens: 76, cost: 0.0}
  prompt:
  - user: *4e96a1d88da7
  - assistant: *cd2c8d1bf457
  - user: *253619075884
  reply: &1055cb4998d1 '"Our Pizza Parlour, where every slice is made with the finest cheese, baked in our artisanal oven, and to perfection."'
- call: {task: pizzeria, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: b434f8dbe8623e65193d483b9746f002, input_tokens: 119, output_tokens: 30, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *4e96a1d88da7
  - assistant: *cd2c8d1bf457
  - user: &0e78aa551c74 |-
      Your answer did not pass. It failed these requirements:
      - Use at most 9 words
        has 19 words

      Write a new slogan.
  reply: &50ec6289afec '"At our Pizza Parlour, every slice is made with the finest cheese, and we bake it to perfection in our artisanal oven."'
- call: {task: pizzeria, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 794b190697f1896fa5d37b485b58650b, input_tokens: 191, output_tokens: 30, cache_read_tokens: 148, cost: 0.0}
  prompt:
  - user: *4e96a1d88da7
  - assistant: *cd2c8d1bf457
  - user: *0e78aa551c74
  - assistant: *50ec6289afec
  - user: |-
      Your answer did not pass. It failed these requirements:
      - Use at most 9 words
        has 22 words

      Write a new slogan.
  reply: *50ec6289afec
- call: {task: pizzeria, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 83bcf4c5b476c15ff7a2dda3138fb5d0, input_tokens: 152, output_tokens: 28, cache_read_tokens: 128, cost: 0.0}
  prompt:
  - user: *4e96a1d88da7
  - assistant: *cd2c8d1bf457
  - user: *253619075884
  - assistant: *1055cb4998d1
  - user: *253619075884
  reply: '"Pizza Parlour, where every slice is made with the finest cheese, baked in our artisanal oven, and to perfection."'
- call: {task: pool, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 3ea59b87838bf218b33cd42cf7e9fc9a, input_tokens: 49, output_tokens: 16, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: &837c643ded99 Write one short slogan for a swimming pool. Use the words "water" and "summer".
  reply: &e9f69b71b6e1 '"Enjoy the refreshing water of the summer pool while staying cool and hydrated!"'
- call: {task: pool, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 0be0110adc51cc09658d6b38175eae6c, input_tokens: 118, output_tokens: 16, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *837c643ded99
  - assistant: *e9f69b71b6e1
  - user: &db695e485d6d |-
      Your answer did not pass. It failed these requirements:
      - Use at most 9 words
        has 13 words
      - Use no exclamation mark
        contains "!"

      Write a new slogan.
  reply: &601b7151358a '"Enjoy the refreshing water of the summer pool, stay cool and hydrated!"'
- call: {task: pool, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 7ece6e3d06cef0b3fb0a4d4173796795, input_tokens: 88, output_tokens: 20, cache_read_tokens: 64, cost: 0.0}
  prompt:
  - user: *837c643ded99
  - assistant: *e9f69b71b6e1
  - user: *253619075884
  reply: &39eadc01a58c '"Stay cool and hydrated with the refreshing water of the summer pool during the perfect summer days!"'
- call: {task: pool, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 4270929c3aad2e135b699adf429d008b, input_tokens: 131, output_tokens: 21, cache_read_tokens: 107, cost: 0.0}
  prompt:
  - user: *837c643ded99
  - assistant: *e9f69b71b6e1
  - user: *253619075884
  - assistant: *39eadc01a58c
  - user: *253619075884
  reply: '"Stay cool and hydrated with the refreshing water of the summer pool, enjoying the perfect summer days!"'
- call: {task: pool, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 754402a5fb4d40e653e7431402bb3bfe, input_tokens: 187, output_tokens: 16, cache_read_tokens: 133, cost: 0.0}
  prompt:
  - user: *837c643ded99
  - assistant: *e9f69b71b6e1
  - user: *db695e485d6d
  - assistant: *601b7151358a
  - user: *2e66f6141ad7
  reply: *601b7151358a
- call: {task: tailor, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 6f200a2e56c9c7fcce9e87cf88edc780, input_tokens: 49, output_tokens: 22, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: &72b485781892 Write one short slogan for a tailor. Use the words "suit" and "perfect".
  reply: &109b60e53777 '"A perfect suit, crafted with love and care, to make you stand out and look your best."'
- call: {task: tailor, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 1690b845584918e9c602ad27b33fde5b, input_tokens: 113, output_tokens: 20, cache_read_tokens: 70, cost: 0.0}
  prompt:
  - user: *72b485781892
  - assistant: *109b60e53777
  - user: *e2e50f2d7ffc
  reply: &a9d8458fa026 '"A perfect fit, made to fit you best, to make you feel confident and stylish."'
- call: {task: tailor, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: eaec7c987de9c1c9181bebaff12301b4, input_tokens: 94, output_tokens: 11, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *72b485781892
  - assistant: *109b60e53777
  - user: *253619075884
  reply: '"A perfect fit, tailored just for you."'
- call: {task: tailor, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: a9ebd111f8dc1fc17ae5cf16c36d9300, input_tokens: 128, output_tokens: 18, cache_read_tokens: 104, cost: 0.0}
  prompt:
  - user: *72b485781892
  - assistant: *109b60e53777
  - user: *253619075884
  - assistant: '"A perfect fit, tailored just for you."'
  - user: *253619075884
  reply: '"Your style comes first, and our perfect fit is here to make it shine."'
- call: {task: tailor, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: e68ea6f8eeeed08b46b06528749ae932, input_tokens: 188, output_tokens: 20, cache_read_tokens: 132, cost: 0.0}
  prompt:
  - user: *72b485781892
  - assistant: *109b60e53777
  - user: *e2e50f2d7ffc
  - assistant: *a9d8458fa026
  - user: |-
      Your answer did not pass. It failed these requirements:
      - Use the word "suit"
        has no match
      - Use at most 9 words
        has 15 words

      Write a new slogan.
  reply: *a9d8458fa026
- call: {task: toys, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 6209fa246f6cb53cb53f24e274045cf4, input_tokens: 50, output_tokens: 23, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: &90a84fb1650a Write one short slogan for a toy shop. Use the words "play" and "gift".
  reply: &d50262a13a9a '"Find the perfect toy for your little one''s adventure, and then surprise them with a beautifully wrapped gift!"'
- call: {task: toys, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 20ddaea282dbade217dd6d64527c78e5, input_tokens: 138, output_tokens: 21, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *90a84fb1650a
  - assistant: *d50262a13a9a
  - user: &dbd43b2a96af |-
      Your answer did not pass. It failed these requirements:
      - Use the word "play"
        has no match
      - Use at most 9 words
        has 18 words
      - Use no exclamation mark
        contains "!"

      Write a new slogan.
  reply: &ae63edeb1a55 '"Discover the fun of play and discover new friends, all wrapped up in a bundle of joy!"'
- call: {task: toys, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 78c546500068d22bc956275f6dc215fe, input_tokens: 96, output_tokens: 15, cache_read_tokens: 72, cost: 0.0}
  prompt:
  - user: *90a84fb1650a
  - assistant: *d50262a13a9a
  - user: *253619075884
  reply: &5b2a28314a60 '"Discover the joy of playing and surprise them with a unique gift!"'
- call: {task: toys, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 403bc48e347bb8825517999167bae148, input_tokens: 225, output_tokens: 28, cache_read_tokens: 158, cost: 0.0}
  prompt:
  - user: *90a84fb1650a
  - assistant: *d50262a13a9a
  - user: *dbd43b2a96af
  - assistant: *ae63edeb1a55
  - user: |-
      Your answer did not pass. It failed these requirements:
      - Use the word "gift"
        has no match
      - Use at most 9 words
        has 17 words
      - Use no exclamation mark
        contains "!"

      Write a new slogan.
  reply: '"Find the perfect toy for your little one, and then surprise them with a gift that will make the day just a little brighter!"'
- call: {task: toys, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 56317afbad5df64b7465ed72fd0d1a1c, input_tokens: 134, output_tokens: 28, cache_read_tokens: 110, cost: 0.0}
  prompt:
  - user: *90a84fb1650a
  - assistant: *d50262a13a9a
  - user: *253619075884
  - assistant: *5b2a28314a60
  - user: *253619075884
  reply: '"Find the perfect toy for your little one''s adventure, and then discover the joy of playing and surprise them with a unique gift!"'
- call: {task: vet, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: b4539db6c939b67e1611b43eadfac1c3, input_tokens: 50, output_tokens: 20, cache_read_tokens: 29, cost: 0.0}
  prompt:
  - user: &8682bc639e51 Write one short slogan for an animal clinic. Use the words "pets" and "care".
  reply: &7e38876187cf '"Pets, care, and happy days, that''s the mission at the animal clinic!"'
- call: {task: vet, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 027ab065f2cf9352d7204ed1695747dd, input_tokens: 93, output_tokens: 14, cache_read_tokens: 69, cost: 0.0}
  prompt:
  - user: *8682bc639e51
  - assistant: *7e38876187cf
  - user: *253619075884
  reply: &57af75e7b523 '"Pets, care, and a happy, furry future!"'
- call: {task: vet, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 0a3891a26e156a2bbf572a54ff1cd484, input_tokens: 123, output_tokens: 20, cache_read_tokens: 29, cost: 0.0}
  prompt:
  - user: *8682bc639e51
  - assistant: *7e38876187cf
  - user: *2e66f6141ad7
  reply: *7e38876187cf
- call: {task: vet, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 06ba2c2cc09d166a3b9dcb4d712ff290, input_tokens: 196, output_tokens: 20, cache_read_tokens: 142, cost: 0.0}
  prompt:
  - user: *8682bc639e51
  - assistant: *7e38876187cf
  - user: *2e66f6141ad7
  - assistant: *7e38876187cf
  - user: *2e66f6141ad7
  reply: *7e38876187cf
- call: {task: vet, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 17aa79966cb1398f80443f84c496e968, input_tokens: 130, output_tokens: 16, cache_read_tokens: 106, cost: 0.0}
  prompt:
  - user: *8682bc639e51
  - assistant: *7e38876187cf
  - user: *253619075884
  - assistant: *57af75e7b523
  - user: *253619075884
  reply: '"Pets, care, and a furry, furry, furry future!"'
- call: {task: zoo, repeat: 1, role: actor, attempt: 1, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 614d5bae37700f4ac915afeff0a1fc40, input_tokens: 48, output_tokens: 13, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: &8ec98049a4a2 Write one short slogan for a zoo. Use the words "animals" and "family".
  reply: &a466ec9c53e6 '"Animals Embrace Family, So We Call It ZooLife!"'
- call: {task: zoo, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 0e2e1a1f37cc92d638da40a2dc08997b, input_tokens: 100, output_tokens: 13, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *8ec98049a4a2
  - assistant: *a466ec9c53e6
  - user: *8e15097bd04e
  reply: *a466ec9c53e6
- call: {task: zoo, repeat: 1, role: actor, attempt: 2, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: aabbbc7331c989e09edb849160c3734d, input_tokens: 84, output_tokens: 40, cache_read_tokens: 30, cost: 0.0}
  prompt:
  - user: *8ec98049a4a2
  - assistant: *a466ec9c53e6
  - user: *253619075884
  reply: &29c2aeafa531 '"Experience the joy of a zoo with our Animal-Family-Friendly ZooLife, where families and friends can enjoy a safe, entertaining, and educational experience while spending time with amazing animals."'
- call: {task: zoo, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 071f659ed2faf2148c3a4a8d25d3634b, input_tokens: 152, output_tokens: 13, cache_read_tokens: 112, cost: 0.0}
  prompt:
  - user: *8ec98049a4a2
  - assistant: *a466ec9c53e6
  - user: *8e15097bd04e
  - assistant: *a466ec9c53e6
  - user: *8e15097bd04e
  reply: *a466ec9c53e6
- call: {task: zoo, repeat: 1, role: actor, attempt: 3, model: local/HuggingFaceTB/SmolLM2-360M-Instruct, identity: d3079cbf6f43d20c78b6b0ecf27dc40f, key: 5cf0d071ba0ff1fb755bf402ccabb7ba, input_tokens: 147, output_tokens: 32, cache_read_tokens: 123, cost: 0.0}
  prompt:
  - user: *8ec98049a4a2
  - assistant: *a466ec9c53e6
  - user: *253619075884
  - assistant: *29c2aeafa531
  - user: *253619075884
  reply: '"Stay close to the family as you journey through ZooLife, where the best of nature meets a safe, engaging, and memorable adventure for all ages."'
