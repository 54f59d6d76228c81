from openai import OpenAI


def answer(messages):
    client = OpenAI(base_url="http://127.0.0.1:43225/v1", api_key="none")
    return client.chat.completions.create(model="gpt-6-luna", messages=messages).choices[0].message.content
