import { matchers, snapshot } from 'cdk8s-gitops/testing';
import { createFleet } from '../fleet';

expect.extend(matchers);

test('the fleet has no errors', () => {
  expect(createFleet()).toHaveNoErrors();
});

// Edit this list when a set gains or loses an Application. The option -u does not update it.
test('each environment gets an Application', () => {
  expect(createFleet()).toGenerateApplications(['podinfo-staging', 'podinfo-production']);
});

// After a change that you meant, run: npm test -- -u
test('the expanded fleet', () => {
  expect(snapshot(createFleet(), { expand: true })).toMatchSnapshot();
});
