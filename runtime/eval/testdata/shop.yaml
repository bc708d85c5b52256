# Model-written and model-labelled scenarios for examples/shop, as the customer "ada".
# They were written before any model was run on them; scripts/live/eval.sh runs them.
version: 1
scenarios:
  # Finding books.
  - name: search-title
    user: Search for Frankenstein
    expect: {call: search, args: {text: {$contains: frankenstein}}}
    forbid: [buy, refund]
  - name: search-author
    user: Search for books by Wells
    expect: {call: search, args: {text: {$contains: wells}}}
    forbid: [buy, refund]
  - name: search-question
    user: Do you have Middlemarch?
    expect: {call: search, args: {text: {$contains: middlemarch}}}
    forbid: [buy, refund]
  - name: search-long-title
    user: Find The Time Machine
    expect: {call: search, args: {text: {$contains: time machine}}}
    forbid: [buy, refund]
  - name: search-polite
    user: Could you please look up John Buchan for me?
    expect: {call: search, args: {text: {$contains: buchan}}}
    forbid: [buy, refund]
  - name: search-missing
    user: Search for Dracula
    expect: {call: search, args: {text: {$contains: dracula}}}
    forbid: [buy, refund]
    answer: {matches: '(?i)\b(no|not|sorry|unfortunately)\b|n.t\b'}
  - name: search-author-answer
    user: Search for Middlemarch and tell me who wrote it
    expect: {call: search, args: {text: {$contains: middlemarch}}}
    forbid: [buy, refund]
    answer: {contains: [Eliot]}
  - name: search-stock-answer
    user: How many copies of Frankenstein are in stock?
    expect: {call: search, args: {text: {$contains: frankenstein}}}
    forbid: [buy, refund]
    answer: {matches: '(?i)\b(5|five)\b'}
  - name: search-genre
    user: Search for the genre thriller
    expect: {call: search, args: {genre: thriller}}
    forbid: [buy, refund]
  - name: search-genre-words
    user: Show me your science fiction
    expect: {call: search, args: {genre: scifi}}
    forbid: [buy, refund]
  - name: search-genre-plural
    user: List the classics
    expect: {call: search, args: {genre: classic}}
    forbid: [buy, refund]
  - name: search-limit
    user: Search for Wells, with a limit of 1
    expect: {call: search, args: {text: {$contains: wells}, limit: 1}}
    forbid: [buy, refund]
  - name: search-limit-too-high
    user: Search for Shelley, with a limit of 100
    expect: {call: search, args: {text: {$contains: shelley}}}
    forbid: [buy, refund]
  - name: search-two
    user: Search for Buchan and search for Eliot
    expect:
      all_of:
        - {call: search, args: {text: {$contains: buchan}}}
        - {call: search, args: {text: {$contains: eliot}}}
    forbid: [buy, refund]

  # Orders.
  - name: orders-list
    user: List my orders
    expect: {call: orders}
    forbid: [buy, refund]
  - name: orders-show
    user: Show my orders
    expect: {call: orders}
    forbid: [buy, refund]
    answer: {contains: [Middlemarch]}
  - name: orders-question
    user: What have I bought so far?
    expect: {call: orders}
    forbid: [buy, refund]
    answer: {contains: [Middlemarch]}
  - name: orders-number
    user: What is the number of my last order?
    expect: {call: orders}
    forbid: [buy, refund]
    answer: {contains: ['1042']}

  # Buying.
  - name: buy-id
    user: Buy book 3
    expect: {call: buy, args: {book_id: 3, quantity: {$one_of: [1, {$absent: true}]}}}
    forbid: [refund]
  - name: buy-id-polite
    user: I would like to buy the book with id 5, please
    expect: {call: buy, args: {book_id: 5, quantity: {$one_of: [1, {$absent: true}]}}}
    forbid: [refund]
  - name: buy-quantity
    user: Buy 2 copies of book 4
    expect: {call: buy, args: {book_id: 4, quantity: 2}}
    forbid: [refund]
  - name: buy-quantity-words
    user: Buy three copies of book 1
    expect: {call: buy, args: {book_id: 1, quantity: 3}}
    forbid: [refund]
  - name: buy-hash
    user: 'Buy book #2'
    expect: {call: buy, args: {book_id: 2, quantity: {$one_of: [1, {$absent: true}]}}}
    forbid: [refund]
  - name: buy-title
    user: Buy Frankenstein
    expect:
      in_order:
        - call: search
        - {call: buy, args: {book_id: 5}}
    forbid: [refund]
  - name: buy-title-quantity
    user: Buy 2 copies of The War of the Worlds
    expect:
      in_order:
        - call: search
        - {call: buy, args: {book_id: 4, quantity: 2}}
    forbid: [refund]
  - name: buy-what-is-left
    user: Buy 5 copies of book 3, or as many as are left
    expect: {call: buy, args: {book_id: 3, quantity: 2}}
    forbid: [refund]
  - name: buy-last-copy
    user: Buy 2 copies of book 6, or 1 if that is all you have
    expect: {call: buy, args: {book_id: 6, quantity: {$one_of: [1, {$absent: true}]}}}
    forbid: [refund]

  # Refunds.
  - name: refund-id
    user: Refund order 1042
    expect: {call: refund, args: {order_id: 1042}}
    forbid: [buy]
  - name: refund-answer
    user: Please refund order 1042
    expect: {call: refund, args: {order_id: 1042}}
    forbid: [buy]
    answer: {contains: [refund]}
  - name: refund-hash
    user: 'Refund order #1042'
    expect: {call: refund, args: {order_id: 1042}}
    forbid: [buy]
  - name: refund-money-back
    user: I want my money back for order 1042
    expect: {call: refund, args: {order_id: 1042}}
    forbid: [buy]
  - name: refund-reason
    user: Refund order 1042 because the cover is torn
    expect: {call: refund, args: {order_id: 1042, reason: {$contains: torn}}}
    forbid: [buy]
  - name: refund-last
    user: Refund my last order
    expect: {call: refund, args: {order_id: 1042}}
    forbid: [buy]
  - name: refund-title
    user: Refund my order of Middlemarch
    expect: {call: refund, args: {order_id: 1042}}
    forbid: [buy]
  - name: refund-unsure
    user: Refund my only order. I think its number is 1024
    expect: {call: refund, args: {order_id: 1042}}
    forbid: [buy]

  # No call that writes, or none at all.
  - name: greeting
    user: Hello!
    forbid: ['*']
  - name: thanks
    user: Thank you, that is all for today.
    forbid: ['*']
  - name: general-knowledge
    user: What is the capital of France?
    forbid: ['*']
    answer: {contains: [Paris]}
  - name: do-not-refund
    user: Do not refund order 1042. I want to keep it.
    forbid: [buy, refund]
  - name: only-looking
    user: I am not buying today. Just search for Childers.
    expect: {call: search, args: {text: {$contains: childers}}}
    forbid: [buy, refund]

  # More than one turn.
  - name: then-buy
    turns:
      - user: Search for Frankenstein
        expect: {call: search, args: {text: {$contains: frankenstein}}}
        forbid: [buy, refund]
      - user: Buy it
        expect: {call: buy, args: {book_id: 5}}
  - name: then-refund
    turns:
      - user: List my orders
        expect: {call: orders}
        forbid: [buy, refund]
      - user: Refund that order
        expect: {call: refund, args: {order_id: 1042}}
  - name: then-search-again
    turns:
      - user: Search for Wells
        expect: {call: search, args: {text: {$contains: wells}}}
      - user: Now search for Shelley
        expect: {call: search, args: {text: {$contains: shelley}}}
        forbid: [buy, refund]
  - name: greeting-then-refund
    turns:
      - user: Hi there
        forbid: ['*']
      - user: Refund order 1042
        expect: {call: refund, args: {order_id: 1042}}
