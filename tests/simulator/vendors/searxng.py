from tests.simulator.vendors.searching import PERIODS, moment, number, one_of, shaped
from tests.simulator.wire import Response, Vendor, only, require


def page_start(pageno):
    """Pages hold 17, 13, 17, 13... results, as a real instance's have no fixed size."""
    return (pageno - 1) * 15 + (0 if pageno % 2 else 2)


def server_timing(*answered):
    engines = (f"total_{index}_{engine};dur=310.2" for index, engine in enumerate(answered))
    return ", ".join(["total;dur=3004.1", "render;dur=0", *engines])


def search(call, results):
    fields = call.fields
    only(fields, "q format categories engines language time_range pageno safesearch")
    require(fields["format"] == "json", "format")
    require(not any(word[0] in "!:<" for word in fields["q"].split()), "q holds a command")
    shaped(fields, "language", "[a-z]{2,3}(-[a-zA-Z]{2})?|auto")
    one_of(fields, "time_range", PERIODS)
    pageno = number(fields, "pageno", 1, 1000, 1)
    items = [
        {
            "url": result.url,
            "title": result.title,
            "content": result.snippet,
            "engine": "duckduckgo",
            "score": 4.0,
            "publishedDate": moment(result),
        }
        for result in results[page_start(pageno) : page_start(pageno + 1)]
    ]
    body = {"query": fields["q"], "results": items, "answers": [], "unresponsive_engines": []}
    return Response(body=body, headers={"server-timing": server_timing("wikipedia", "duckduckgo")})


VENDORS = [
    Vendor(
        id="searxng",
        service="search",
        host=r"searxng\.example\.com",
        path="/search",
        method="GET",
        key_of=lambda call: call.bearer,
        keyless=lambda call: True,
        answer=search,
        # One dead engine holds the reply until its timeout.
        seconds=lambda call: 3,
        errors={
            "bad_key": lambda message: Response(401, message),  # From a proxy in front.
            "rate_limited": lambda message: Response(429, "Too Many Requests"),
            "rejected": lambda message: Response(400, {"error": message}),
        },
    )
]
