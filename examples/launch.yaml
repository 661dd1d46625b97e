description: A launch post, checked by a second crow.
inputs:
  product:            # required
  length: 80 words
steps:
  - id: facts
    crow: Munin
    task: List what we know about {product}.
  - id: readers
    task: Say who would buy {product}, and why.
  - id: post
    crow: Hugin
    after: [facts, readers]
    reviewer: Soot
    file: post.md
    task: Write the launch post in {length}.
