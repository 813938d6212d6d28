"""Rules, set by hand, that keep a thread's replies and their authors."""

from scoutgate.reading.html.survey import SENTENCE_ENDS, Survey

_SHORTEST_POST = 30
_LONGEST_LONE_POST = 1000
# Boxes of one class are posts if the models kept this share of their text.
_KEPT_OF_POSTS = 0.25
_LONGEST_NAME = 60
_MOST_BOXES_AFTER_NAME = 40
_NEVER_A_REPLY = frozenset({"signature", "controls", "signup", "advert", "popup", "footer"})


def reply_blocks(survey: Survey, kept: set[int], kept_size: list[float]) -> set[int]:
    """A reply counts however short it is, and however deep in the thread."""
    outline, classes = survey.outline, survey.outline.classes
    # The classes of a post's body are those around kept sentences.
    holders = {
        outline.parents[block.index] if block.tag == "p" else block.index
        for block in outline.blocks
        if block.index in kept and block.size > _SHORTEST_POST and block.text[-1] in SENTENCE_ENDS
    }
    bodies: dict[str, list[int]] = {classes[index]: [] for index in holders if classes[index]}
    # A box with most of the page holds the whole thread.
    longest = max(outline.total_size[0] / 2, _LONGEST_LONE_POST)
    for index, names in enumerate(classes):
        if names in bodies and outline.total_size[index] <= longest:
            bodies[names].append(index)
    found: set[int] = set()
    for posts in bodies.values():
        size = sum(outline.total_size[post] for post in posts)
        if sum(kept_size[post] for post in posts) >= _KEPT_OF_POSTS * size:
            found.update(*(outline.span(post) for post in posts if post not in found))
    rows = zip(outline.indexes, survey.near, strict=True)
    return {index for index, roles in rows if index in found and _NEVER_A_REPLY.isdisjoint(roles)}


def author_blocks(survey: Survey, kept: set[int]) -> set[int]:
    """The first name before each kept post, so that a thread says who wrote what."""
    found = set()
    name = None
    for block, roles in zip(survey.outline.blocks, survey.near, strict=True):
        is_name = block.size <= _LONGEST_NAME and "poster" in roles and block.linked
        if block.index in kept:
            if name and not is_name and block.index - name <= _MOST_BOXES_AFTER_NAME:
                found.add(name)
            name = None
        elif is_name and _NEVER_A_REPLY.isdisjoint(roles) and "reviews" not in roles:
            name = name or block.index
    return found
